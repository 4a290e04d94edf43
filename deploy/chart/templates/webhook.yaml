{{- if include "berth.servesWebhook" . }}
{{- $webhook := .Values.webhook }}
{{- $name := print .Release.Name "-webhook" }}
{{- $spared := list "kube-system" .Release.Namespace | uniq }}
{{- range $spared }}
{{- if has . $webhook.routeNamespaces }}
{{- fail (printf "webhook.routeNamespaces must not have %s: Berth needs its pods in order to start" .) }}
{{- end }}
{{- end }}
{{- $authority := b64enc $webhook.caBundle }}
{{- if $webhook.generateCertificate }}
{{- $files := (lookup "v1" "Secret" .Release.Namespace (print $name "-tls")).data }}
{{- if not $files }}
{{- $ca := genCA (print $name "-ca") 3650 }}
{{- $pair := genSignedCert $name nil (list (print $name "." .Release.Namespace ".svc")) 3650 $ca }}
{{- $files = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $pair.Cert) "tls.key" (b64enc $pair.Key) }}
{{- end }}
{{- $authority = get $files "ca.crt" }}
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata: {{- include "berth.metadata" (list . "-webhook-tls") | nindent 2 }}
data: {{- toYaml $files | nindent 2 }}
{{- else if not $authority }}
{{- fail "webhook.caBundle is needed when webhook.generateCertificate is false" }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata: {{- include "berth.metadata" (list . "-webhook") | nindent 2 }}
spec:
  selector: {{- include "berth.componentSelector" (list . (ternary "shim" "scheduler" .Values.split)) | nindent 4 }}
  ports:
  - {name: webhook, port: {{ $webhook.port }}, targetPort: webhook}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ quote .Release.Name }}
  labels: {{- include "berth.labels" . | nindent 4 }}
webhooks:
{{- range $path := ternary (list "stamp") (list "route" "stamp") (empty $webhook.routeNamespaces) }}
- name: {{ $path }}.berth.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: {{ $webhook.failurePolicy }}
  timeoutSeconds: 5
  reinvocationPolicy: IfNeeded
  clientConfig:
    caBundle: {{ $authority }}
    service: {name: {{ quote $name }}, namespace: {{ quote $.Release.Namespace }}, port: {{ $webhook.port }}, path: /{{ $path }}}
  namespaceSelector:
    matchExpressions:
    - {key: kubernetes.io/metadata.name, operator: NotIn, values: {{ toJson $spared }}}
    {{- if eq $path "route" }}
    - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson $webhook.routeNamespaces }}}
    {{- end }}
  rules:
  - {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}
  {{- if eq $path "route" }}
  matchConditions:
  - name: undecided
    expression: object.spec.schedulerName == 'default-scheduler' && !has(object.spec.nodeName)
  {{- else }}
  {{- include "berth.templateRules" $ | nindent 2 }}
  matchConditions:
  - name: untrusted
    expression: {{ include "berth.untrusted" $ | quote }}
  - name: new-pods-for-berth
    expression: >-
      {{- include "berth.podsIn" "object" | nindent 6 }}.exists(p, {{ include "berth.comesToBerth" $ | nindent 6 }} &&
      !(p in {{ include "berth.podsIn" "oldObject" | nindent 6 }}))
  {{- end }}
{{- end }}
{{- end }}
