{{- define "berth.core" -}}
name: core
{{ include "berth.container" (list . "berth-core") }}
args:
- {{ print "--http=" .Values.listenHost ":9080" | quote }}
{{- if .Values.token.required }}
- --http-token-file=/etc/berth/token/token
{{- end }}
{{- if .Values.split }}
- {{ print "--listen=" .Values.listenHost ":9090" | quote }}
- --tls-cert=/etc/berth/tls/tls.crt
- --tls-key=/etc/berth/tls/tls.key
- --tls-client-ca=/etc/berth/tls/ca.crt
{{- else }}
- --listen=127.0.0.1:9090
{{- end }}
{{- range .Values.core.extraArgs }}
- {{ quote . }}
{{- end }}
ports:
- {name: http, containerPort: 9080}
- {name: grpc, containerPort: 9090}
readinessProbe:
  httpGet: {path: /healthz, port: http}
  periodSeconds: 2
  timeoutSeconds: 5
livenessProbe:
  httpGet: {path: /healthz, port: http}
  timeoutSeconds: 5
  failureThreshold: 6
resources: {{- toYaml .Values.core.resources | nindent 2 }}
{{- $mounts := .Values.core.extraVolumeMounts }}
{{- if .Values.token.required }}
{{- $mounts = append $mounts (dict "name" "token" "mountPath" "/etc/berth/token" "readOnly" true) }}
{{- end }}
{{- if .Values.split }}
{{- $mounts = append $mounts (dict "name" "tls" "mountPath" "/etc/berth/tls" "readOnly" true) }}
{{- end }}
{{- with $mounts }}
volumeMounts: {{- toYaml . | nindent 0 }}
{{- end }}
{{- end }}

{{- define "berth.shim" -}}
name: shim
{{ include "berth.container" (list . "berth-k8shim") }}
args:
- {{ print "--http=" .Values.listenHost ":9081" | quote }}
- {{ print "--scheduler-name=" (join "," .Values.schedulerNames) | quote }}
- {{ print "--partition=" .Values.partition | quote }}
{{- if .Values.split }}
- --core={{ .Release.Name }}.{{ .Release.Namespace }}.svc:9090
- --core-ca=/etc/berth/tls/ca.crt
- --core-cert=/etc/berth/tls/tls.crt
- --core-key=/etc/berth/tls/tls.key
{{- else }}
- --core=127.0.0.1:9090
{{- end }}
{{- if include "berth.elects" . }}
- --lease-name={{ include "berth.fullname" . }}
- --pod-name=$(POD_NAME)
{{- else }}
- --leader-elect=false
{{- end }}
{{- if .Values.dryRun }}
- --dry-run
{{- end }}
- --protect-reserved-nodes={{ .Values.features.protectReservedNodes }}
- --stand-in-pods={{ .Values.features.standInPods }}
{{- if .Values.spark.config }}
- --spark-config=/etc/berth/spark/install.yml
{{- end }}
{{- if .Values.spark.extender }}
- --spark-extender
{{- end }}
{{- if include "berth.servesWebhook" . }}
- {{ print "--webhook=" .Values.listenHost ":" .Values.webhook.port | quote }}
- --webhook-cert=/etc/berth/webhook/tls.crt
- --webhook-key=/etc/berth/webhook/tls.key
{{- end }}
{{- range .Values.shim.extraArgs }}
- {{ quote . }}
{{- end }}
env:
- name: POD_NAME
  valueFrom: {fieldRef: {fieldPath: metadata.name}}
ports:
- {name: shim-http, containerPort: 9081}
{{- if include "berth.servesWebhook" . }}
- {name: webhook, containerPort: {{ .Values.webhook.port }}}
{{- end }}
{{- if .Values.spark.extender }}
- {name: extender, containerPort: 8483}
{{- end }}
readinessProbe:
  httpGet: {path: /readyz, port: shim-http}
  periodSeconds: 2
  timeoutSeconds: 5
livenessProbe:
  httpGet: {path: /healthz, port: shim-http}
  timeoutSeconds: 5
  failureThreshold: 6
resources: {{- toYaml .Values.shim.resources | nindent 2 }}
{{- $account := dict "name" "account" "mountPath" "/var/run/secrets/kubernetes.io/serviceaccount" "readOnly" true }}
{{- $mounts := append .Values.shim.extraVolumeMounts $account }}
{{- if .Values.split }}
{{- $mounts = append $mounts (dict "name" "tls" "mountPath" "/etc/berth/tls" "readOnly" true) }}
{{- end }}
{{- if include "berth.servesWebhook" . }}
{{- $mounts = append $mounts (dict "name" "webhook" "mountPath" "/etc/berth/webhook" "readOnly" true) }}
{{- end }}
{{- if .Values.spark.config }}
{{- $mounts = append $mounts (dict "name" "spark" "mountPath" "/etc/berth/spark" "readOnly" true) }}
{{- end }}
volumeMounts: {{- toYaml $mounts | nindent 0 }}
{{- end }}

{{/* The service account's credentials, as a volume that only the shim mounts. The core needs none. */}}
{{- define "berth.accountVolume" -}}
name: account
projected:
  sources:
  - serviceAccountToken: {path: token}
  - configMap:
      name: kube-root-ca.crt
      items: [{key: ca.crt, path: ca.crt}]
  - downwardAPI:
      items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]
{{- end }}
