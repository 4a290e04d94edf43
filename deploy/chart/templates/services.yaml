{{- $elects := include "berth.elects" . }}
apiVersion: v1
kind: Service
metadata: {{- include "berth.metadata" (list . "") | nindent 2 }}
spec:
  selector:
    {{- include "berth.componentSelector" (list . (ternary "core" "scheduler" .Values.split)) | nindent 4 }}
    {{- if and $elects (not .Values.split) }}
    berth.dev/leader: "true"
    {{- end }}
  ports:
  - {name: http, port: 9080, targetPort: http}
  {{- if not .Values.split }}
  # The core listens on loopback, so only `kubectl port-forward` gets through.
  {{- end }}
  - {name: grpc, port: 9090, targetPort: grpc}
{{- if .Values.spark.extender }}
---
apiVersion: v1
kind: Service
metadata: {{- include "berth.metadata" (list . "-extender") | nindent 2 }}
spec:
  selector:
    {{- include "berth.componentSelector" (list . (ternary "shim" "scheduler" .Values.split)) | nindent 4 }}
    {{- if $elects }}
    berth.dev/leader: "true"
    {{- end }}
  ports:
  - {name: extender, port: 8483, targetPort: extender}
{{- end }}
