# The solver's input and answer for one group. Written by the shim.
# See docs/applications.md.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: assignmentplans.qos-scheduler.siemens.com
spec:
  group: qos-scheduler.siemens.com
  scope: Namespaced
  names:
    kind: AssignmentPlan
    plural: assignmentplans
    singular: assignmentplan
    shortNames: [ap]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Feasible, type: boolean, jsonPath: .status.reply.feasible}
        - {name: Exact, type: boolean, jsonPath: .status.reply.exact}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                qoSModel: {type: object, x-kubernetes-preserve-unknown-fields: true}
                acceptedSpecs:
                  description: What each Application runs by while its own spec is bad.
                  type: array
                  items:
                    type: object
                    properties:
                      uid: {type: string}
                      spec: {type: string}
            status:
              type: object
              properties:
                phase: {type: string}
                solverCalled: {type: string, format: date-time}
                solveHash: {type: string}
                modelHash: {type: string}
                reply:
                  type: object
                  properties:
                    feasible: {type: boolean}
                    exact:
                      description: The search was complete. Otherwise its budget ran out.
                      type: boolean
                    score:
                      description: Recommendations less costs.
                      type: number
                    messages: {type: string}
                    errors:
                      type: array
                      items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    assignment: {type: object, x-kubernetes-preserve-unknown-fields: true}
                actions:
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                actionInfo:
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                clusterNames:
                  type: object
                  additionalProperties:
                    type: object
                    required: [name, location]
                    properties:
                      name: {type: string}
                      location: {type: string}
