# A Ray cluster whose head starts only when its three workers have room too. KubeRay passes the annotations on to the
# pods, and needs no --batch-scheduler for this.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: tune
spec:
  headGroupSpec:
    rayStartParams: {}
    template:
      metadata:
        annotations: &gang
          berth.dev/gang: tune
          berth.dev/gang-size: "4"
          berth.dev/gang-preferred-domain: topology.kubernetes.io/zone
      spec:
        schedulerName: berth
        containers:
          - name: ray-head
            image: rayproject/ray:2.46.0
            resources:
              requests: {cpu: "1", memory: 4Gi}
              limits: {cpu: "1", memory: 4Gi}
  workerGroupSpecs:
    - groupName: workers
      replicas: 3
      minReplicas: 3
      maxReplicas: 8
      rayStartParams: {}
      template:
        metadata:
          annotations: *gang
        spec:
          schedulerName: berth
          containers:
            - name: ray-worker
              image: rayproject/ray:2.46.0
              resources:
                requests: {cpu: "2", memory: 4Gi}
                limits: {cpu: "2", memory: 4Gi}
