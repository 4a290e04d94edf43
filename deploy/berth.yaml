# Written by tools/write-manifest from deploy/chart. After applying it, create the token that Berth waits for:
#   kubectl -n berth-system create secret generic berth-token --from-literal=token="$(openssl rand -hex 20)"
apiVersion: v1
kind: Namespace
metadata:
  name: berth-system
---
# Source: berth/templates/priority-class.yaml
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: "berth"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
value: 1000000000
description: For Berth's own pods, which must find room in a full cluster.
---
# Source: berth/templates/deployments.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "berth"
  namespace: "berth-system"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: berth
      app.kubernetes.io/instance: "berth"
      app.kubernetes.io/component: scheduler
---
# Source: berth/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "berth"
  namespace: "berth-system"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
---
# Source: berth/templates/config.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: berth-config
  namespace: "berth-system"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
---
# Source: berth/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: migrations.berth.dev
spec:
  group: berth.dev
  names:
    kind: Migration
    plural: migrations
    singular: migration
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.pod
      name: Pod
      type: string
    - jsonPath: .status.quality
      name: Quality
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.reason
      name: Reason
      type: string
    - jsonPath: .status.from
      name: From
      type: string
    - jsonPath: .status.to
      name: To
      type: string
    - jsonPath: .status.pauseMilliseconds
      name: Pause-ms
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              node:
                description: Where to. Without it, Berth chooses.
                maxLength: 253
                type: string
              pod:
                description: The pod to move, in this namespace.
                maxLength: 253
                minLength: 1
                type: string
              sourceStopped:
                description: Your word that the pod which this move waits for runs
                  no more on its lost node.
                type: boolean
            required:
            - pod
            type: object
            x-kubernetes-validations:
            - message: pod and node cannot be changed; create another Migration
              rule: self.pod == oldSelf.pod && has(self.node) == has(oldSelf.node)
                && (!has(self.node) || self.node == oldSelf.node)
          status:
            description: Written by Berth, which recovers from it after a restart.
            properties:
              committed:
                description: The move can no longer be undone.
                type: boolean
              explanation:
                description: The reason as a sentence.
                type: string
              from:
                type: string
              message:
                description: What has happened, or what the phase waits for.
                type: string
              pauseMilliseconds:
                description: How long no pod took writes, in a live or stateful move.
                format: int64
                type: integer
              pauseTime:
                format: date-time
                type: string
              phase:
                description: Succeeded, Undone, Refused and Failed are final.
                type: string
              phaseTime:
                format: date-time
                type: string
              quality:
                description: stateless, stateful or live for a workload, and eviction
                  for an ordinary pod.
                type: string
              reason:
                description: Requested, BetterPlan, Rules, NewRevision, Defragmentation
                  or Detour.
                type: string
              recovery:
                description: For Berth's own use.
                properties:
                  application:
                    type: string
                  bystanders:
                    items:
                      type: string
                    type: array
                  ensemble:
                    type: string
                  id:
                    type: string
                  movable:
                    type: boolean
                  owner:
                    type: string
                  request:
                    additionalProperties:
                      format: int64
                      type: integer
                    type: object
                  revision:
                    type: string
                  workload:
                    type: string
                type: object
              source:
                properties:
                  name:
                    type: string
                  uid:
                    type: string
                type: object
              target:
                properties:
                  name:
                    type: string
                  uid:
                    type: string
                type: object
              to:
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: berth/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "berth"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
rules:
- apiGroups: [""]
  resources: [pods, nodes, namespaces, persistentvolumes, persistentvolumeclaims]
  verbs: [list, watch]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [list, watch]
- apiGroups: [scheduling.k8s.io]
  resources: [priorityclasses]
  verbs: [list, watch]
- apiGroups: [storage.k8s.io]
  resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
  verbs: [list, watch]
- apiGroups: [scheduling.x-k8s.io]
  resources: [podgroups]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [pods]
  verbs: [get]
- apiGroups: [""]
  resources: [pods/binding, pods/eviction]
  verbs: [create]
- apiGroups: [""]
  resources: [pods/status, persistentvolumes, persistentvolumeclaims]
  verbs: [patch]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create, patch]
- apiGroups: [""]
  resources: [nodes]
  verbs: [patch]
- apiGroups: [scheduling.x-k8s.io]
  resources: [podgroups/status]
  verbs: [patch]
- apiGroups: [berth.dev]
  resources: [migrations]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [berth.dev]
  resources: [migrations/status]
  verbs: [patch]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [list, watch]
---
# Source: berth/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "berth"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "berth"}
subjects:
- {kind: ServiceAccount, name: "berth", namespace: "berth-system"}
---
# Source: berth/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "berth"
  namespace: "berth-system"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
rules:
- apiGroups: [""]
  resources: [configmaps]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [configmaps]
  verbs: [create]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [berth-last-accepted]
  verbs: [update]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: ["berth"]
  verbs: [get, list, watch, patch]
# The leader labels its own pod.
- apiGroups: [""]
  resources: [pods]
  verbs: [patch]
---
# Source: berth/templates/rbac.yaml
# Bind it to those who may use `kubectl berth`, which shows the pods of every namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "berth-viewer"
  namespace: "berth-system"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
rules:
- apiGroups: [""]
  resources: [services/proxy]
  resourceNames: ["berth:http"]
  verbs: [get, create]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [berth-token]
  verbs: [get]
---
# Source: berth/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "berth"
  namespace: "berth-system"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "berth"}
subjects:
- {kind: ServiceAccount, name: "berth", namespace: "berth-system"}
---
# Source: berth/templates/services.yaml
apiVersion: v1
kind: Service
metadata:
  name: "berth"
  namespace: "berth-system"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/component: scheduler
    berth.dev/leader: "true"
  ports:
  - {name: http, port: 9080, targetPort: http}
  # The core listens on loopback, so only `kubectl port-forward` gets through.
  - {name: grpc, port: 9090, targetPort: grpc}
---
# Source: berth/templates/deployments.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "berth"
  namespace: "berth-system"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: berth
      app.kubernetes.io/instance: "berth"
      app.kubernetes.io/component: scheduler
  template:
    metadata:
      labels:
        app.kubernetes.io/name: berth
        app.kubernetes.io/instance: "berth"
        app.kubernetes.io/component: scheduler
    spec:
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      nodeSelector:
        kubernetes.io/os: linux
      serviceAccountName: "berth"
      automountServiceAccountToken: false
      priorityClassName: "berth"
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            podAffinityTerm:
              topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  app.kubernetes.io/name: berth
                  app.kubernetes.io/instance: "berth"
                  app.kubernetes.io/component: scheduler
      containers:
      - name: core
        image: "localhost/berth-core:0.1.0"
        imagePullPolicy: IfNotPresent
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        args:
        - "--http=0.0.0.0:9080"
        - --http-token-file=/etc/berth/token/token
        - --listen=127.0.0.1:9090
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
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        volumeMounts:
        - mountPath: /etc/berth/token
          name: token
          readOnly: true
      - name: shim
        image: "localhost/berth-k8shim:0.1.0"
        imagePullPolicy: IfNotPresent
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        args:
        - "--http=0.0.0.0:9081"
        - "--scheduler-name=berth"
        - "--partition=default"
        - --core=127.0.0.1:9090
        - --lease-name=berth
        - --pod-name=$(POD_NAME)
        - --protect-reserved-nodes=true
        - --stand-in-pods=false
        env:
        - name: POD_NAME
          valueFrom: {fieldRef: {fieldPath: metadata.name}}
        ports:
        - {name: shim-http, containerPort: 9081}
        readinessProbe:
          httpGet: {path: /readyz, port: shim-http}
          periodSeconds: 2
          timeoutSeconds: 5
        livenessProbe:
          httpGet: {path: /healthz, port: shim-http}
          timeoutSeconds: 5
          failureThreshold: 6
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        volumeMounts:
        - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
          name: account
          readOnly: true
      volumes:
      - name: token
        secret: {secretName: berth-token}
      - name: account
        projected:
          sources:
          - serviceAccountToken: {path: token}
          - configMap:
              name: kube-root-ca.crt
              items: [{key: ca.crt, path: ca.crt}]
          - downwardAPI:
              items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]
---
# Source: berth/templates/fencing.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: "berth-fencing"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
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
# Source: berth/templates/resource-policies.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: "berth-migrations"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - operations: [CREATE, UPDATE]
      apiGroups: [berth.dev]
      apiVersions: ["*"]
      resources: [migrations, migrations/status]
  matchConditions:
  - {name: not-the-shim, expression: 'request.userInfo.username != "system:serviceaccount:berth-system:berth"'}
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
---
# Source: berth/templates/fencing.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: "berth-fencing"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: "berth-fencing"
  validationActions: [Deny]
  paramRef:
    name: "berth"
    namespace: "berth-system"
    parameterNotFoundAction: Allow
---
# Source: berth/templates/resource-policies.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: "berth-migrations"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: "berth-migrations"
  validationActions: [Deny]
