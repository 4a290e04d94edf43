{{- /* Each is made once, and read back at an upgrade. */}}
{{- if and .Values.token.required .Values.token.generate }}
{{- $kept := lookup "v1" "Secret" .Release.Namespace (print .Release.Name "-token") }}
apiVersion: v1
kind: Secret
metadata: {{- include "berth.metadata" (list . "-token") | nindent 2 }}
data:
  token: {{ dig "data" "token" (randAlphaNum 40 | b64enc) $kept }}
{{- end }}

{{- if and .Values.split .Values.tls.generate }}
{{- $days := 3650 }}
{{- $core := lookup "v1" "Secret" .Release.Namespace (print .Release.Name "-core-tls") }}
{{- $shim := lookup "v1" "Secret" .Release.Namespace (print .Release.Name "-shim-tls") }}
{{- $data := dict "core" $core.data "shim" $shim.data }}
{{- if not (and $core $shim (eq (dig "metadata" "annotations" "berth.dev/partition" "" $shim) .Values.partition)) }}
{{- $ca := genCA "berth" $days }}
{{- $hosts := list (print .Release.Name "." .Release.Namespace ".svc") "localhost" }}
{{- $corePair := genSignedCert "berth-core" (list "127.0.0.1") $hosts $days $ca }}
{{- $shimPair := genSignedCert (print "partition:" .Values.partition) nil nil $days $ca }}
{{- range $name, $pair := dict "core" $corePair "shim" $shimPair }}
{{- $_ := set $data $name (dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $pair.Cert) "tls.key" (b64enc $pair.Key)) }}
{{- end }}
{{- end }}
{{- range $name, $files := $data }}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  {{- include "berth.metadata" (list $ (print "-" $name "-tls")) | nindent 2 }}
  annotations:
    berth.dev/partition: {{ quote $.Values.partition }}
data: {{- toYaml $files | nindent 2 }}
{{- end }}
{{- end }}
