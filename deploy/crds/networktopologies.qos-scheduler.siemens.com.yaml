# A network, which the shim expands into NetworkLinks and NetworkPaths. Fields without a type take a number or a
# string.
# See docs/applications.md.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: networktopologies.qos-scheduler.siemens.com
spec:
  group: qos-scheduler.siemens.com
  scope: Namespaced
  names:
    kind: NetworkTopology
    plural: networktopologies
    singular: networktopology
    shortNames: [topo]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Network, type: string, jsonPath: .spec.networkImplementation}
        - {name: Status, type: string, jsonPath: .status.status}
        - {name: Message, type: string, jsonPath: .status.message, priority: 1}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [networkImplementation]
              properties:
                networkImplementation: {type: string}
                physicalBase: {type: string}
                nodes:
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string}
                      type: {type: string}
                      ipAddress: {type: string}
                      macaddress: {type: string}
                links:
                  type: array
                  items:
                    type: object
                    required: [source, target]
                    properties:
                      name: {type: string}
                      source: {type: string}
                      target: {type: string}
                      capabilities:
                        type: object
                        properties:
                          bandWidthBits: {x-kubernetes-preserve-unknown-fields: true}
                          latencyNanos: {x-kubernetes-preserve-unknown-fields: true}
                          otherCapabilities: {type: object, x-kubernetes-preserve-unknown-fields: true}
                paths:
                  type: array
                  items:
                    type: object
                    required: [nodes]
                    properties:
                      nodes:
                        type: array
                        items: {x-kubernetes-preserve-unknown-fields: true}
            status:
              type: object
              properties:
                status: {type: string}
                topoHash: {type: string}
                message: {type: string}
