# Applications that are placed together. They name it in their label application-group.
# See docs/applications.md.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: applicationgroups.qos-scheduler.siemens.com
spec:
  group: qos-scheduler.siemens.com
  scope: Namespaced
  names:
    kind: ApplicationGroup
    plural: applicationgroups
    singular: applicationgroup
    shortNames: [ag]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Ok, type: string, jsonPath: '.status.conditions[?(@.type=="Ok")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ok")].reason', priority: 1}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                minMember:
                  description: How many Applications must exist before any starts.
                  x-kubernetes-int-or-string: true
                  pattern: ^[0-9]{1,9}$
                  default: 1
            status:
              type: object
              properties:
                phase: {type: string}
                lastUpdateTime: {type: string, format: date-time}
                solverAttemptCount: {type: integer}
                conditions:
                  type: array
                  items:
                    type: object
                    required: [type]
                    properties:
                      type: {type: string}
                      status: {type: string}
                      entity: {type: string}
                      reason: {type: string}
                      lastUpdateTime: {type: string, format: date-time}
