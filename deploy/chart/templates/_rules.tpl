{{- define "berth.readRules" }}
- apiGroups: [""]
  resources: [pods, nodes, namespaces, persistentvolumes, persistentvolumeclaims]
  verbs: [list, watch]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [list, watch]
- apiGroups: [scheduling.k8s.io]
  resources: [priorityclasses]
  verbs: [list, watch]
- apiGroups: [storage.k8s.io]
  resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
  verbs: [list, watch]
{{- if .Values.features.podGroups }}
- apiGroups: [scheduling.x-k8s.io]
  resources: [podgroups]
  verbs: [list, watch]
{{- end }}
{{- if include "berth.servesVolcano" . }}
- apiGroups: [scheduling.volcano.sh]
  resources: [podgroups]
  verbs: [list, watch]
{{- end }}
{{- if include "berth.servesSpark" . }}
- apiGroups: [sparkscheduler.palantir.com]
  resources: [resourcereservations]
  verbs: [list, watch]
- apiGroups: [scaler.palantir.com]
  resources: [demands]
  verbs: [list, watch]
{{- end }}
{{- end }}

{{- define "berth.writeRules" }}
{{- $features := .Values.features }}
- apiGroups: [""]
  resources: [pods]
  verbs: [get]
- apiGroups: [""]
  resources: [pods/binding, pods/eviction]
  verbs: [create]
- apiGroups: [""]
  resources: [pods/status, persistentvolumes, persistentvolumeclaims]
  verbs: [patch]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create, patch]
{{- if $features.protectReservedNodes }}
- apiGroups: [""]
  resources: [nodes]
  verbs: [patch]
{{- end }}
{{- if $features.podGroups }}
- apiGroups: [scheduling.x-k8s.io]
  resources: [podgroups/status]
  verbs: [patch]
{{- end }}
{{- if include "berth.servesVolcano" . }}
# Some versions of this CRD have no status subresource.
- apiGroups: [scheduling.volcano.sh]
  resources: [podgroups, podgroups/status]
  verbs: [patch]
{{- end }}
{{- if include "berth.servesSpark" . }}
- apiGroups: [sparkscheduler.palantir.com]
  resources: [resourcereservations]
  verbs: [create, update, delete]
- apiGroups: [scaler.palantir.com]
  resources: [demands]
  verbs: [create, delete]
{{- end }}
{{- if has "yunikorn" .Values.schedulerNames }}
# For the placeholder pods that YuniKorn has left.
- apiGroups: [""]
  resources: [pods]
  verbs: [delete]
{{- end }}
{{- if $features.standInPods }}
- apiGroups: [""]
  resources: [pods]
  verbs: [create, delete]
{{- end }}
{{- if $features.migration }}
- apiGroups: [berth.dev]
  resources: [migrations]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [berth.dev]
  resources: [migrations/status]
  verbs: [patch]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [list, watch]
{{- end }}
{{- if $features.applications }}
- apiGroups: [""]
  resources: [pods]
  verbs: [create, patch, delete]
- apiGroups: [""]
  resources: [services]
  verbs: [list, watch, create, patch, delete]
{{- if $features.migration }}
# For the handover of live workloads.
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, create]
{{- end }}
- apiGroups: [qos-scheduler.siemens.com]
  resources: [applicationgroups, applications, networktopologies]
  verbs: [list, watch]
- apiGroups: [qos-scheduler.siemens.com]
  resources: [assignmentplans, channels, networklinks, networkpaths]
  verbs: [list, watch, create, patch, delete]
# Some versions of the Application's CRD have no status subresource.
- apiGroups: [qos-scheduler.siemens.com]
  resources:
  - applications
  - applications/status
  - applicationgroups/status
  - assignmentplans/status
  - channels/status
  - networklinks/status
  - networktopologies/status
  verbs: [patch]
{{- end }}
{{- end }}
