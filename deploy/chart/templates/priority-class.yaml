{{- if not (or .Values.priorityClassName .Values.dryRun) }}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: {{ quote .Release.Name }}
  labels: {{- include "berth.labels" . | nindent 4 }}
value: 1000000000
description: For Berth's own pods, which must find room in a full cluster.
{{- end }}
