apiVersion: v1
kind: ServiceAccount
metadata: {{- include "berth.metadata" (list . "") | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ quote .Release.Name }}
  labels: {{- include "berth.labels" . | nindent 4 }}
rules:
{{- include "berth.readRules" . }}
{{- if not .Values.dryRun }}
{{- include "berth.writeRules" . }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ quote .Release.Name }}
  labels: {{- include "berth.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote .Release.Name }}}
subjects:
- {kind: ServiceAccount, name: {{ quote .Release.Name }}, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "berth.metadata" (list . "") | nindent 2 }}
rules:
- apiGroups: [""]
  resources: [configmaps]
  verbs: [list, watch]
{{- if not .Values.dryRun }}
- apiGroups: [""]
  resources: [configmaps]
  verbs: [create]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [berth-last-accepted]
  verbs: [update]
{{- end }}
{{- if include "berth.elects" . }}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ quote .Release.Name }}]
  verbs: [get, list, watch, patch]
# The leader labels its own pod.
- apiGroups: [""]
  resources: [pods]
  verbs: [patch]
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "berth.metadata" (list . "") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ quote .Release.Name }}}
subjects:
- {kind: ServiceAccount, name: {{ quote .Release.Name }}, namespace: {{ quote .Release.Namespace }}}
---
# Bind it to those who may use `kubectl berth`, which shows the pods of every namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "berth.metadata" (list . "-viewer") | nindent 2 }}
rules:
- apiGroups: [""]
  resources: [services/proxy]
  resourceNames: ["{{ .Release.Name }}:http"]
  verbs: [get, create]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [{{ .Release.Name }}-token]
  verbs: [get]
