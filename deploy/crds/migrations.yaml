# One move of a running pod. Without this CRD Berth moves nothing. See docs/migration.md.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: migrations.berth.dev
spec:
  group: berth.dev
  scope: Namespaced
  names:
    kind: Migration
    plural: migrations
    singular: migration
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Pod, type: string, jsonPath: .spec.pod}
        - {name: Quality, type: string, jsonPath: .status.quality}
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Reason, type: string, jsonPath: .status.reason}
        - {name: From, type: string, jsonPath: .status.from}
        - {name: To, type: string, jsonPath: .status.to}
        - {name: Pause-ms, type: integer, jsonPath: .status.pauseMilliseconds}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, jsonPath: .status.message, priority: 1}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [pod]
              x-kubernetes-validations:
                - rule: >-
                    self.pod == oldSelf.pod && has(self.node) == has(oldSelf.node) &&
                    (!has(self.node) || self.node == oldSelf.node)
                  message: pod and node cannot be changed; create another Migration
              properties:
                pod:
                  description: The pod to move, in this namespace.
                  type: string
                  minLength: 1
                  maxLength: 253
                node:
                  description: Where to. Without it, Berth chooses.
                  type: string
                  maxLength: 253
                sourceStopped:
                  description: Your word that the pod which this move waits for runs no more on its lost node.
                  type: boolean
            status:
              description: Written by Berth, which recovers from it after a restart.
              type: object
              properties:
                phase:
                  description: Succeeded, Undone, Refused and Failed are final.
                  type: string
                phaseTime: {type: string, format: date-time}
                message:
                  description: What has happened, or what the phase waits for.
                  type: string
                quality:
                  description: stateless, stateful or live for a workload, and eviction for an ordinary pod.
                  type: string
                reason:
                  description: Requested, BetterPlan, Rules, NewRevision, Defragmentation or Detour.
                  type: string
                explanation:
                  description: The reason as a sentence.
                  type: string
                from: {type: string}
                to: {type: string}
                source:
                  type: object
                  properties:
                    name: {type: string}
                    uid: {type: string}
                target:
                  type: object
                  properties:
                    name: {type: string}
                    uid: {type: string}
                committed:
                  description: The move can no longer be undone.
                  type: boolean
                pauseTime: {type: string, format: date-time}
                pauseMilliseconds:
                  description: How long no pod took writes, in a live or stateful move.
                  type: integer
                  format: int64
                recovery:
                  description: For Berth's own use.
                  type: object
                  properties:
                    id: {type: string}
                    ensemble: {type: string}
                    workload: {type: string}
                    revision: {type: string}
                    owner: {type: string}
                    movable: {type: boolean}
                    application: {type: string}
                    request:
                      type: object
                      additionalProperties: {type: integer, format: int64}
                    bystanders:
                      type: array
                      items: {type: string}
