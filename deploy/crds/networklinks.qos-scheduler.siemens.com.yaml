# A directed link of the network in its label network-implementation. Fields without a type take a number or a string.
# See docs/applications.md.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: networklinks.qos-scheduler.siemens.com
spec:
  group: qos-scheduler.siemens.com
  scope: Namespaced
  names:
    kind: NetworkLink
    plural: networklinks
    singular: networklink
    shortNames: [nwl]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: From, type: string, jsonPath: .spec.linkFrom.name}
        - {name: To, type: string, jsonPath: .spec.linkTo.name}
        - {name: Available, type: integer, jsonPath: .status.bandWidthAvailable}
        - {name: Nanoseconds, type: integer, jsonPath: .status.latencyNanos}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [linkFrom, linkTo]
              properties:
                linkFrom:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    type: {type: string}
                linkTo:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    type: {type: string}
                bandWidthBits: {x-kubernetes-preserve-unknown-fields: true}
                latencyNanos: {x-kubernetes-preserve-unknown-fields: true}
                physicalBase: {type: string}
            status:
              type: object
              properties:
                bandWidthAvailable: {type: integer, format: int64}
                latencyNanos: {type: integer, format: int64}
                embeddedChannels:
                  type: array
                  items: {type: string}
                message:
                  description: Why the link is not used.
                  type: string
