# Work for Berth: a pod opts in with `schedulerName: berth`. Each namespace gets a queue of its own.
apiVersion: v1
kind: Namespace
metadata:
  name: analytics
---
apiVersion: v1
kind: Namespace
metadata:
  name: research
---
# Pods with the same berth.dev/application label are one application.
apiVersion: v1
kind: Pod
metadata:
  name: etl-0
  namespace: analytics
  labels: {berth.dev/application: nightly-etl}
spec:
  schedulerName: berth
  containers:
    - name: main
      image: busybox
      command: [sleep, "3600"]
      resources:
        requests: {cpu: "2", memory: 8Gi}
---
# The second pod of that application.
apiVersion: v1
kind: Pod
metadata:
  name: etl-1
  namespace: analytics
  labels: {berth.dev/application: nightly-etl}
spec:
  schedulerName: berth
  containers:
    - name: main
      image: busybox
      command: [sleep, "3600"]
      resources:
        requests: {cpu: "2", memory: 8Gi}
---
# Runs only in the west zone.
apiVersion: v1
kind: Pod
metadata:
  name: report
  namespace: analytics
spec:
  schedulerName: berth
  nodeSelector: {topology.kubernetes.io/zone: west}
  containers:
    - name: main
      image: busybox
      command: [sleep, "3600"]
      resources:
        requests: {cpu: "1", memory: 2Gi}
---
# Needs both GPUs, and tolerates the taint that keeps other pods off their node.
apiVersion: v1
kind: Pod
metadata:
  name: training
  namespace: research
spec:
  schedulerName: berth
  tolerations: [{key: nvidia.com/gpu, operator: Exists}]
  containers:
    - name: main
      image: busybox
      command: [sleep, "3600"]
      resources:
        requests: {cpu: "4", memory: 32Gi}
        limits: {nvidia.com/gpu: "2"}
---
# Larger than any of the demo's nodes, so it waits and says why.
apiVersion: v1
kind: Pod
metadata:
  name: simulation
  namespace: research
spec:
  schedulerName: berth
  containers:
    - name: main
      image: busybox
      command: [sleep, "3600"]
      resources:
        requests: {cpu: "12", memory: 16Gi}
