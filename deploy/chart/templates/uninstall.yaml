{{- /* The release's own account is gone by the second step, so each step brings one. */}}
{{- if and .Values.uninstall.hooks (not .Values.dryRun) }}
{{- range $step, $hook := dict "end-migrations" "pre-delete" "remove-leftovers" "post-delete" }}
{{- with $ }}
{{- $name := print .Release.Name "-" $step }}
{{- $marks := dict "helm.sh/hook" $hook "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- $cluster := dict "name" $name "annotations" $marks }}
{{- $local := merge (dict "namespace" .Release.Namespace) $cluster }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- toYaml $local | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- toYaml $cluster | nindent 2 }}
rules:
- apiGroups: [berth.dev]
  resources: [migrations]
{{- if eq $hook "pre-delete" }}
  verbs: [list, delete]
{{- else }}
  verbs: [list, patch]
- apiGroups: [""]
  resources: [pods]
  verbs: [list, delete]
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, patch]
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- toYaml $cluster | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
- {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: batch/v1
kind: Job
metadata: {{- toYaml (merge (dict "annotations" (dict "helm.sh/hook-weight" "1")) $local) | nindent 2 }}
spec:
  backoffLimit: 0
  template:
    spec:
      {{- include "berth.pod" . | nindent 6 }}
      {{- if eq $hook "pre-delete" }}
      {{- /* The cluster may be full. The later Job has the room that Berth's own pods leave. */}}
      priorityClassName: {{ .Values.priorityClassName | default .Release.Name | quote }}
      {{- end }}
      serviceAccountName: {{ $name }}
      automountServiceAccountToken: false
      restartPolicy: Never
      containers:
      - name: {{ $step }}
        {{- include "berth.container" (list . "berth-k8shim") | nindent 8 }}
        args: [--{{ $step }}=2m]
        resources:
          requests: {cpu: 10m, memory: 64Mi}
        volumeMounts:
        - {name: account, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
      volumes:
      - {{ include "berth.accountVolume" . | indent 8 | trim }}
{{- end }}
{{- end }}
{{- end }}
