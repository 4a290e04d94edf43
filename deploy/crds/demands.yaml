# The room that a waiting Spark pod lacks. An autoscaler that reads Demands brings its own CRD, which should be kept.
# See docs/spark.md.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: demands.scaler.palantir.com
spec:
  group: scaler.palantir.com
  scope: Namespaced
  names:
    kind: Demand
    plural: demands
    singular: demand
    shortNames: [dem]
  versions:
    - name: v1alpha2
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Group, type: string, jsonPath: .spec.instance-group}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [instance-group, units]
              properties:
                instance-group: {type: string}
                is-long-lived: {type: boolean}
                enforce-single-zone-scheduling: {type: boolean}
                zone: {type: string}
                units:
                  type: array
                  items:
                    type: object
                    required: [count, resources]
                    properties:
                      count: {type: integer, minimum: 1}
                      resources:
                        type: object
                        additionalProperties: {x-kubernetes-int-or-string: true}
                      pod-names-by-namespace:
                        type: object
                        additionalProperties:
                          type: array
                          items: {type: string}
            status:
              description: Written by the autoscaler.
              type: object
              properties:
                phase: {type: string, enum: ["", pending, fulfilled, cannot-fulfill]}
                last-transition-time: {type: string, format: date-time, nullable: true}
                fulfilled-zone: {type: string}
