# Workloads of one pod each, and the channels between them. The shim checks the values, and names a bad one in a
# condition. Fields without a type take a number or a string.
# See docs/applications.md.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: applications.qos-scheduler.siemens.com
spec:
  group: qos-scheduler.siemens.com
  scope: Namespaced
  names:
    kind: Application
    plural: applications
    singular: application
    shortNames: [app]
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
          required: [spec]
          properties:
            spec:
              type: object
              required: [workloads]
              properties:
                workloads:
                  type: array
                  items:
                    type: object
                    properties:
                      basename: {type: string}
                      template: {type: object, x-kubernetes-preserve-unknown-fields: true}
                      costs:
                        description: By node. Lower is better.
                        type: object
                        additionalProperties: {x-kubernetes-preserve-unknown-fields: true}
                      nodeRecommendations:
                        description: By node. Higher is better.
                        type: object
                        additionalProperties: {x-kubernetes-preserve-unknown-fields: true}
                      channels:
                        type: array
                        items:
                          type: object
                          required: [otherWorkload]
                          properties:
                            basename: {type: string}
                            otherWorkload:
                              type: object
                              properties:
                                applicationName: {type: string}
                                basename: {type: string}
                                port: {x-kubernetes-int-or-string: true}
                            serviceClass: {type: string}
                            bandwidth:
                              description: Bits per second.
                              x-kubernetes-preserve-unknown-fields: true
                            maxDelay:
                              description: Seconds, or a duration such as 4ms.
                              x-kubernetes-preserve-unknown-fields: true
                            framesize:
                              description: Bytes.
                              x-kubernetes-preserve-unknown-fields: true
                            sendInterval:
                              description: Seconds, or a duration such as 4ms.
                              x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              properties:
                phase: {type: string}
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
