# The PodGroup of scheduler-plugins. Skip it if the cluster has that project's own CRD.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: podgroups.scheduling.x-k8s.io
spec:
  group: scheduling.x-k8s.io
  scope: Namespaced
  names:
    kind: PodGroup
    listKind: PodGroupList
    plural: podgroups
    singular: podgroup
    shortNames: [pg, pgs]
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - {name: Phase, type: string, jsonPath: .status.phase}
    - {name: MinMember, type: integer, jsonPath: .spec.minMember}
    - {name: Running, type: integer, jsonPath: .status.running}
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
              scheduleTimeoutSeconds:
                description: Has no effect, since a waiting gang holds no room.
                type: integer
                format: int32
          status:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              running: {type: integer, format: int32}
              succeeded: {type: integer, format: int32}
              failed: {type: integer, format: int32}
              phase:
                description: Pending, Scheduling, Running, Finished or Failed.
                type: string
