{{- $scope := printf `namespace="%s", service="%s-metrics"` .Release.Namespace .Release.Name }}
{{- if .Values.monitoring.serviceMonitor }}
# Unlike the other Service, it leads to standbys and to pods that are not ready.
apiVersion: v1
kind: Service
metadata:
  {{- include "berth.metadata" (list . "-metrics") | nindent 2 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "berth.selector" . | nindent 4 }}
  ports:
  - {name: core, port: 9080, targetPort: http}
  - {name: shim, port: 9081, targetPort: shim-http}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "berth.metadata" (list . "") | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{- include "berth.componentSelector" (list . "metrics") | nindent 6 }}
  endpoints:
  - port: core
    {{- if .Values.token.required }}
    authorization:
      credentials: {name: {{ .Release.Name }}-token, key: token}
    {{- end }}
  - port: shim
{{- end }}
{{- if .Values.monitoring.alerts }}
{{- if not .Values.monitoring.serviceMonitor }}
{{- fail "monitoring.alerts needs monitoring.serviceMonitor, by whose labels the alerts select" }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "berth.metadata" (list . "") | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec: {{- .Files.Get "monitoring/alerts.yaml" | replace "SCOPE" $scope | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "berth.metadata" (list . "-dashboard") | nindent 2 }}
    grafana_dashboard: "1"
data:
  berth.json: {{ .Files.Get "monitoring/dashboard.json" | quote }}
{{- end }}
