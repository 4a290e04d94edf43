# A chain of NetworkLinks. A network that has any without the label berth.dev/computed uses only those.
# See docs/applications.md.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: networkpaths.qos-scheduler.siemens.com
spec:
  group: qos-scheduler.siemens.com
  scope: Namespaced
  names:
    kind: NetworkPath
    plural: networkpaths
    singular: networkpath
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Start, type: string, jsonPath: .spec.start.name}
        - {name: End, type: string, jsonPath: .spec.end.name}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [start, end, links]
              properties:
                start:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    type: {type: string}
                end:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    type: {type: string}
                links:
                  type: array
                  items: {type: string}
            status: {type: object}
