apiVersion: v1
kind: ConfigMap
metadata:
  name: berth-config
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "berth.labels" . | nindent 4 }}
{{- /* Even an empty queues.yaml would override that of YuniKorn's ConfigMaps. */}}
{{- if or .Values.queues .Values.settings }}
data:
  {{- with .Values.queues }}
  {{- toYaml (dict "queues.yaml" .) | nindent 2 }}
  {{- end }}
  {{- range $key, $value := .Values.settings }}
  {{ quote $key }}: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
  {{- end }}
{{- end }}
{{- with .Values.spark.config }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "berth.metadata" (list $ "-spark") | nindent 2 }}
data: {{- toYaml (dict "install.yml" .) | nindent 2 }}
{{- end }}
