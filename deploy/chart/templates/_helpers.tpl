{{/* Those that take a list want the root context, and then a component or a name. */}}

{{- define "berth.fullname" -}}
{{ .Release.Name }}
{{- end }}

{{- define "berth.selector" -}}
app.kubernetes.io/name: berth
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "berth.labels" -}}
{{ include "berth.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{- define "berth.componentSelector" -}}
{{ include "berth.selector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* The metadata of an object in the release's namespace, named <release><suffix>. */}}
{{- define "berth.metadata" -}}
{{- $root := first . -}}
name: {{ print $root.Release.Name (last .) | quote }}
namespace: {{ $root.Release.Namespace | quote }}
labels: {{- include "berth.labels" $root | nindent 2 }}
{{- end }}

{{/* Each of these three is "true" or empty. */}}
{{- define "berth.elects" -}}
{{ if and .Values.leaderElection.enabled (not .Values.dryRun) }}true{{ end }}
{{- end }}

{{- define "berth.servesSpark" -}}
{{ if or .Values.features.spark .Values.spark.extender (has "spark-scheduler" .Values.schedulerNames) }}true{{ end }}
{{- end }}

{{- define "berth.servesVolcano" -}}
{{ if or .Values.features.volcano (has "volcano" .Values.schedulerNames) }}true{{ end }}
{{- end }}

{{/* What every container has, given its program. */}}
{{- define "berth.container" -}}
{{- $root := first . -}}
{{- $image := $root.Values.image -}}
image: {{ print $image.registry "/" (last .) ":" ($image.tag | default $root.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* What every pod's spec has. */}}
{{- define "berth.pod" -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
{{- range . }}
- name: {{ quote . }}
{{- end }}
{{- end }}
{{- with .Values.nodeSelector }}
nodeSelector: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.tolerations }}
tolerations: {{- toYaml . | nindent 0 }}
{{- end }}
{{- end }}
