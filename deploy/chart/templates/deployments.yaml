{{- $elects := include "berth.elects" . }}
{{- range $component := ternary (list "core" "shim") (list "scheduler") .Values.split }}
{{- $hasCore := ne $component "shim" }}
{{- $hasShim := ne $component "core" }}
{{- $standsBy := and $hasShim $elects }}
{{- $suffix := ternary (print "-" $component) "" $.Values.split }}
{{- $selector := include "berth.componentSelector" (list $ $component) }}
{{- with $ }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "berth.metadata" (list . $suffix) | nindent 2 }}
spec:
  {{- if $standsBy }}
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  {{- else }}
  # Without an election, two would decide at once.
  replicas: {{ min .Values.replicas 1 }}
  strategy: {type: Recreate}
  {{- end }}
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- $selector | nindent 8 }}
      {{- $annotations := deepCopy .Values.podAnnotations }}
      {{- if and $hasShim .Values.spark.config }}
      {{- $_ := set $annotations "berth.dev/spark-config" (sha256sum .Values.spark.config) }}
      {{- end }}
      {{- with $annotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "berth.pod" . | nindent 6 }}
      {{- if $hasShim }}
      serviceAccountName: {{ quote .Release.Name }}
      {{- end }}
      automountServiceAccountToken: false
      {{- if or .Values.priorityClassName (not .Values.dryRun) }}
      priorityClassName: {{ .Values.priorityClassName | default .Release.Name | quote }}
      {{- end }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            podAffinityTerm:
              topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {{- $selector | nindent 18 }}
      containers:
      {{- if $hasCore }}
      - {{ include "berth.core" . | indent 8 | trim }}
      {{- end }}
      {{- if $hasShim }}
      - {{ include "berth.shim" . | indent 8 | trim }}
      {{- end }}
      volumes:
      {{- if and $hasCore .Values.token.required }}
      - name: token
        secret: {secretName: {{ .Release.Name }}-token}
      {{- end }}
      {{- if $hasShim }}
      - {{ include "berth.accountVolume" . | indent 8 | trim }}
      {{- end }}
      {{- if .Values.split }}
      - name: tls
        secret: {secretName: {{ .Release.Name }}-{{ $component }}-tls}
      {{- end }}
      {{- if and $hasShim .Values.spark.config }}
      - name: spark
        configMap: {name: {{ .Release.Name }}-spark}
      {{- end }}
      {{- if and $hasShim (include "berth.servesWebhook" .) }}
      - name: webhook
        secret: {secretName: {{ .Release.Name }}-webhook-tls}
      {{- end }}
      {{- with .Values.extraVolumes }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
{{- if and $standsBy (gt (int .Values.replicas) 1) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "berth.metadata" (list . $suffix) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- $selector | nindent 6 }}
{{- end }}
{{- end }}
{{- end }}
