{{- if and .Values.fencing.enabled (include "berth.elects" .) }}
{{- $name := print (include "berth.fullname" .) "-fencing" }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ quote $name }}
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  # Every scheduler's bindings pass through here, so a fault of the policy must stop none.
  failurePolicy: Ignore
  paramKind: {apiVersion: coordination.k8s.io/v1, kind: Lease}
  matchConstraints:
    resourceRules:
    - apiGroups: [""]
      apiVersions: [v1]
      operations: [CREATE]
      resources: [pods/binding, pods/eviction]
  matchConditions:
  # By UID, since a Lease that is made anew may count from 0 again.
  - name: sent-under-this-lease
    expression: object.metadata.?annotations[?'berth.dev/lease-uid'].orValue('') == params.metadata.uid
  validations:
  # A newer count is allowed: the policy may see the Lease a moment after its holder does.
  - expression: >-
      int(object.metadata.annotations['berth.dev/lease-transitions']) >= params.spec.?leaseTransitions.orValue(0)
    reason: Forbidden
    message: sent by a former leader of Berth
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ quote $name }}
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  policyName: {{ quote $name }}
  validationActions: [Deny]
  paramRef:
    name: {{ include "berth.fullname" . | quote }}
    namespace: {{ quote .Release.Namespace }}
    parameterNotFoundAction: Allow
{{- end }}
