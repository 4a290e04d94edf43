{{- /* The shim acts on these objects with its own rights, so whoever writes one must have those rights too. */}}
{{- if and .Values.resourcePolicies.enabled (not .Values.dryRun) }}
{{- $notShim := printf "request.userInfo.username != %q" (include "berth.shimUser" .) }}
{{- if .Values.features.applications }}
---
{{ include "berth.policy" (list . "-applications") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - operations: [CREATE, UPDATE]
      apiGroups: [qos-scheduler.siemens.com]
      apiVersions: ["*"]
      resources: [applications]
  matchConditions:
  - {name: not-the-shim, expression: {{ squote $notShim }}}
  variables:
  - name: pods
    expression: authorizer.group('').resource('pods').namespace(request.namespace)
  - name: edited
    expression: >-
      oldObject != null && (object.?spec != oldObject.?spec ||
      object.metadata.?labels[?'application-group'] != oldObject.metadata.?labels[?'application-group'] ||
      object.metadata.?annotations[?'berth.dev/stopped-pods'] != oldObject.metadata.?annotations[?'berth.dev/stopped-pods'])
  - name: acts
    expression: oldObject == null || variables.edited
  validations:
  - expression: "!variables.acts || variables.pods.check('create').allowed()"
    reason: Forbidden
    message: An Application needs the right to create pods in its namespace.
  - expression: "!variables.edited || variables.pods.check('delete').allowed()"
    reason: Forbidden
    message: Changing an Application needs the right to delete pods in its namespace.
  - expression: >-
      !variables.acts ||
      !object.?spec.?workloads.orValue([]).exists(w, w.?channels.orValue([]).exists(c, c.?otherWorkload.?port.hasValue())) ||
      authorizer.group('').resource('services').namespace(request.namespace).check('create').allowed()
    reason: Forbidden
    message: A channel with a port needs the right to create Services in its namespace.
---
{{ include "berth.policy" (list . "-assignment-plans") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - operations: [CREATE, UPDATE]
      apiGroups: [qos-scheduler.siemens.com]
      apiVersions: ["*"]
      resources: [assignmentplans]
  matchConditions:
  - {name: not-the-shim, expression: {{ squote $notShim }}}
  validations:
  # A shim that starts makes pods from these, under the identities that they name.
  - expression: >-
      object.?spec.?acceptedSpecs.orValue([]) == (oldObject == null ? [] : oldObject.?spec.?acceptedSpecs.orValue([])) ||
      authorizer.group('').resource('pods').check('create').allowed()
    reason: Forbidden
    message: spec.acceptedSpecs is written by Berth. Changing it needs the right to create pods in every namespace.
{{- end }}
{{- if .Values.features.migration }}
---
{{ include "berth.policy" (list . "-migrations") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - operations: [CREATE, UPDATE]
      apiGroups: [berth.dev]
      apiVersions: ["*"]
      resources: [migrations, migrations/status]
  matchConditions:
  - {name: not-the-shim, expression: {{ squote $notShim }}}
  variables:
  - name: pod
    expression: authorizer.group('').resource('pods').namespace(request.namespace).name(object.spec.pod)
  validations:
  - expression: oldObject != null || variables.pod.subresource('eviction').check('create').allowed()
    reason: Forbidden
    message: A Migration needs the right to evict its pod.
  - expression: >-
      !object.spec.?sourceStopped.orValue(false) || oldObject != null && oldObject.spec.?sourceStopped.orValue(false) ||
      variables.pod.check('delete').allowed()
    reason: Forbidden
    message: spec.sourceStopped needs the right to delete the pod.
  - expression: >-
      oldObject == null || object.?status == oldObject.?status ||
      authorizer.group('').resource('pods').check('delete').allowed()
    reason: Forbidden
    message: The status is written by Berth. Changing it needs the right to delete pods in every namespace.
{{- end }}
{{- end }}
