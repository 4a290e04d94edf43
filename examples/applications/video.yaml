# A camera that stays on its node, and a detector that goes where it is recommended.
apiVersion: qos-scheduler.siemens.com/v1alpha1
kind: ApplicationGroup
metadata:
  name: factory
spec:
  minMember: 1
---
apiVersion: qos-scheduler.siemens.com/v1alpha1
kind: Application
metadata:
  name: video
  labels: {application-group: factory}
spec:
  workloads:
    - basename: detector
      nodeRecommendations: {cpu-1: 0.9, cpu-2: 0.1}
      template:
        spec:
          containers:
            - name: detector
              image: example.com/detector
              ports: [{containerPort: 8554}]
              resources:
                requests: {cpu: 250m, memory: 256Mi}
    - basename: camera
      channels:
        - basename: frames
          otherWorkload: {applicationName: video, basename: detector, port: 8554}
          bandwidth: 200M
          maxDelay: 5ms
      template:
        metadata:
          labels: {berth.dev/migration: never}
        spec:
          nodeSelector: {topology.kubernetes.io/zone: east}
          containers:
            - name: camera
              image: example.com/camera
              resources:
                requests: {cpu: 100m, memory: 64Mi}
