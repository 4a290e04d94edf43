# One-way traffic between two pods, with its route. Written by the shim; a network operator may write its status.
# See docs/applications.md.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: channels.qos-scheduler.siemens.com
spec:
  group: qos-scheduler.siemens.com
  scope: Namespaced
  names:
    kind: Channel
    plural: channels
    singular: channel
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: From, type: string, jsonPath: .spec.channelFrom}
        - {name: To, type: string, jsonPath: .spec.channelTo}
        - {name: Status, type: string, jsonPath: .status.status}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [channelFrom, channelTo, sourceWorkload, targetWorkload, targetPort]
              properties:
                channelFrom: {type: string}
                channelTo: {type: string}
                sourceWorkload: {type: string}
                targetWorkload: {type: string}
                targetPort: {type: integer, format: int32}
                channelPath:
                  type: object
                  required: [name, namespace]
                  properties:
                    name: {type: string}
                    namespace: {type: string}
                bandwidthBits: {type: integer, format: int64}
                maxDelayNanos: {type: integer, format: int64}
                framesize: {type: integer, format: int32}
                sendInterval: {type: integer, format: int32}
                serviceClass: {type: string}
            status:
              type: object
              properties:
                status: {type: string}
                frameSize: {type: integer}
                interval: {type: integer}
                latency: {type: integer}
                earliestTransmissionOffset: {type: integer}
                latestTransmissionOffset: {type: integer}
                cniMetadata: {type: object, x-kubernetes-preserve-unknown-fields: true}
