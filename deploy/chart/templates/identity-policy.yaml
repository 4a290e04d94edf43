{{- /* The webhook only stamps. Refusing is left to the API server, so that it goes on while Berth is down. */}}
{{- if include "berth.servesWebhook" . }}
{{ include "berth.policy" (list . "-identity") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    # A status can change a pod's annotations too, and a binding's are copied to it.
    - operations: [CREATE, UPDATE]
      apiGroups: [""]
      apiVersions: [v1]
      resources: [pods, pods/status, pods/binding, bindings]
    {{- include "berth.templateRules" . | nindent 4 }}
  matchConditions:
  - name: untrusted
    expression: {{ include "berth.untrusted" . | quote }}
  variables:
  - name: truth
    expression: >-
      {'berth.dev/user': string(request.userInfo.username),
      'berth.dev/groups': request.userInfo.groups.filter(g, !g.matches(',|^[[:space:]]|[[:space:]]$')).join(',')}
  - name: before
    expression: >-
      {{- include "berth.podsIn" "oldObject" | nindent 6 }}
  - name: editsPod
    expression: request.kind.kind == 'Pod' && request.operation == 'UPDATE'
  - name: written
    expression: >-
      {{- include "berth.podsIn" "object" | nindent 6 }}.filter(p, variables.editsPod || !(p in variables.before))
  # For each of those and then for an edited pod as it was, its guarded labels and annotations as [map, key, value].
  # YuniKorn's key is left to YuniKorn on pods that are not Berth's.
  - name: marks
    expression: >-
      (variables.written + (variables.editsPod ? variables.before : [])).map(p,
      ['labels', 'annotations'].map(m, p.?metadata[?m].orValue(null) == null ? [] : p.metadata[m].filter(k,
      k in variables.truth || k.startsWith('berth.dev/bound-') || k == 'berth.dev/gang-progress' ||
      k in ['yunikorn.apache.org/user.info', 'yunikorn.apache.org/username'] && (request.kind.kind == 'Binding' ||
      {{- include "berth.comesToBerth" . | nindent 6 }})
      ).map(k, [dyn(m), dyn(k), dyn(p.metadata[m][k])])))
      .map(maps, maps[0] + maps[1])
  - name: forged
    expression: >-
      variables.editsPod ?
      [variables.marks[0].filter(it, !(it in variables.marks[1])) + variables.marks[1].filter(it, !(it in variables.marks[0]))] :
      variables.marks.map(marks, marks.filter(it,
      request.kind.kind == 'Binding' || !(it[1] in variables.truth) || dyn(variables.truth[it[1]]) != it[2]))
  validations:
  - expression: variables.forged.all(marks, size(marks) == 0)
    reason: Forbidden
    messageExpression: >-
      string(variables.forged.filter(marks, size(marks) > 0)[0][0][1]) + (variables.editsPod ?
      ' cannot be changed on a pod' : ' is written by Berth, and this value is not yours to state: remove it')
  - expression: >-
      variables.editsPod || request.namespace in {{ list "kube-system" .Release.Namespace | toJson }} ||
      variables.written.all(p, !{{ include "berth.namesBerth" . }} ||
      variables.truth.all(k, p.?metadata.?annotations[?k].hasValue()))
    reason: Forbidden
    message: Berth's webhook has not stamped this with your name, so it may be down. Try again.
{{- end }}
