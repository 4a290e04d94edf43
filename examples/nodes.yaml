# Three nodes for a cluster with no kubelets, such as the demo's. Real nodes register themselves.
apiVersion: v1
kind: Node
metadata:
  name: cpu-1
  labels: {topology.kubernetes.io/zone: east}
status:
  allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Node
metadata:
  name: cpu-2
  labels: {topology.kubernetes.io/zone: west}
status:
  allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-1
  labels: {topology.kubernetes.io/zone: east}
spec:
  taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
status:
  allocatable: {cpu: "8", memory: 64Gi, nvidia.com/gpu: "2", pods: "110"}
  conditions: [{type: Ready, status: "True"}]
