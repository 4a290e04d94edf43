{{/* A ValidatingAdmissionPolicy's metadata and binding. Takes the root context and a suffix; the spec follows it. */}}
{{- define "berth.policy" -}}
{{- $root := first . -}}
{{- $name := print $root.Release.Name (last .) | quote -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels: {{- include "berth.labels" $root | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "berth.labels" $root | nindent 4 }}
{{- end }}

{{- define "berth.shimUser" -}}
system:serviceaccount:{{ .Release.Namespace }}:{{ include "berth.fullname" . }}
{{- end }}

{{/* "true" or empty. */}}
{{- define "berth.servesWebhook" -}}
{{ if and .Values.webhook.enabled (not .Values.dryRun) }}true{{ end }}
{{- end }}

{{/* CEL: the sender is none of those who pass on others' identities. */}}
{{- define "berth.untrusted" -}}
{{- $users := concat (list (include "berth.shimUser" .) "system:kube-controller-manager") .Values.webhook.trustedUsers }}
{{- range list "deployment" "replicaset" "statefulset" "daemon-set" "job" "cronjob" "replication" }}
{{- $users = append $users (printf "system:serviceaccount:kube-system:%s-controller" .) }}
{{- end -}}
!(request.userInfo.username in {{ toJson $users }})
{{- range .Values.webhook.trustedGroups }} && !({{ toJson . }} in request.userInfo.groups){{ end }}
{{- end }}

{{/* CEL: a list of the pod, binding or pod templates in the variable of this name. */}}
{{- define "berth.podsIn" -}}
({{ . }} == null ? [] :
request.kind.kind in ['Pod', 'Binding'] ? [dyn({{ . }})] :
request.kind.kind == 'CronJob' ? [dyn({{ . }}).spec.jobTemplate.spec.template] :
request.kind.kind == 'Application' ? dyn({{ . }}).?spec.?workloads.orValue([]).map(w, has(w.template), w.template) :
[dyn({{ . }}).spec.?template.orValue({})])
{{- end }}

{{/* CEL: the pod or template `p` is meant for Berth. */}}
{{- define "berth.namesBerth" -}}
{{- $names := concat .Values.schedulerNames (ternary (list "spark-scheduler") list .Values.spark.extender) -}}
(request.kind.kind == 'Application' || p.?spec.?schedulerName.orValue('') in {{ toJson $names }})
{{- end }}

{{/* CEL: that, or it is a template whose pods will be routed. */}}
{{- define "berth.comesToBerth" -}}
({{ include "berth.namesBerth" . }}
{{- with .Values.webhook.routeNamespaces }} || request.namespace in {{ toJson . }} &&
p.?spec.?schedulerName.orValue('') == 'default-scheduler'
{{- end }})
{{- end }}

{{- define "berth.templateRules" -}}
- {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [replicationcontrollers]}
- operations: [CREATE, UPDATE]
  apiGroups: [apps]
  apiVersions: [v1]
  resources: [deployments, replicasets, statefulsets, daemonsets]
- {operations: [CREATE, UPDATE], apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs]}
- {operations: [CREATE, UPDATE], apiGroups: [qos-scheduler.siemens.com], apiVersions: ["*"], resources: [applications]}
{{- end }}
