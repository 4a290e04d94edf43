# The room that Berth holds for a Spark job, in the form of Palantir's k8s-spark-scheduler. See docs/spark.md.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourcereservations.sparkscheduler.palantir.com
spec:
  group: sparkscheduler.palantir.com
  scope: Namespaced
  names:
    kind: ResourceReservation
    plural: resourcereservations
    singular: resourcereservation
    shortNames: [rr]
    categories: [all]
  # No webhook is needed: a stored slot has the fields of both versions.
  conversion:
    strategy: None
  versions:
    - name: v1beta2
      served: true
      storage: false
      additionalPrinterColumns: &columns
        - {name: Driver, type: string, jsonPath: .status.pods.driver}
        - {name: Node, type: string, jsonPath: .spec.reservations.driver.node}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              properties:
                reservations:
                  description: The slots, named driver, executor-1, executor-2 and so on.
                  type: object
                  additionalProperties:
                    type: object
                    required: [node]
                    properties:
                      node: {type: string}
                      resources: &resources
                        type: object
                        additionalProperties: {x-kubernetes-int-or-string: true}
            status: &status
              type: object
              properties:
                pods:
                  description: The name of the pod in each slot that is claimed.
                  type: object
                  additionalProperties: {type: string}
    - name: v1beta1
      served: true
      storage: true
      additionalPrinterColumns: *columns
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              properties:
                reservations:
                  type: object
                  additionalProperties:
                    type: object
                    required: [node]
                    properties:
                      node: {type: string}
                      cpu: {x-kubernetes-int-or-string: true}
                      memory: {x-kubernetes-int-or-string: true}
                      resources: *resources
            status: *status
