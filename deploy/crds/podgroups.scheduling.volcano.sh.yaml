# The PodGroup of Volcano. Skip it if the cluster has that project's own CRD.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: podgroups.scheduling.volcano.sh
spec:
  group: scheduling.volcano.sh
  scope: Namespaced
  names:
    kind: PodGroup
    listKind: PodGroupList
    plural: podgroups
    singular: podgroup
    shortNames: [pg, podgroup-v1beta1]
  versions:
  - name: v1beta1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - {name: Phase, type: string, jsonPath: .status.phase}
    - {name: MinMember, type: integer, jsonPath: .spec.minMember}
    - {name: Running, type: integer, jsonPath: .status.running}
    - {name: Queue, type: string, jsonPath: .spec.queue}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: Pods that start together or not at all.
        type: object
        properties:
          spec:
            type: object
            # Other releases have further fields, and their manifests must still apply.
            x-kubernetes-preserve-unknown-fields: true
            properties:
              minMember:
                description: How many pods must exist and fit before any is bound.
                type: integer
                format: int32
                minimum: 0
              minResources:
                description: The room that is held for the whole job, its existing pods included.
                type: object
                additionalProperties:
                  x-kubernetes-int-or-string: true
              minTaskMember:
                description: The minimum for each value of the pods' annotation volcano.sh/task-spec.
                type: object
                additionalProperties: {type: integer, format: int32}
              queue:
                description: The queue that the job asks for, unless its pods name one.
                type: string
              priorityClassName:
                description: Has no effect. The gang has the priority of its first pod.
                type: string
          status:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              running: {type: integer, format: int32}
              succeeded: {type: integer, format: int32}
              failed: {type: integer, format: int32}
              phase:
                description: Pending, Inqueue, Running, Unknown or Completed.
                type: string
              conditions:
                type: array
                items:
                  type: object
                  properties:
                    type: {type: string}
                    status: {type: string}
                    reason: {type: string}
                    message: {type: string}
                    transitionID: {type: string}
                    lastTransitionTime: {type: string, format: date-time}
