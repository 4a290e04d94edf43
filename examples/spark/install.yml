# For berth-k8shim --spark-config. Every key is optional; see docs/palantir.md.
binpack: tightly-pack
fifo: true
fifo-config:
  default-enforce-after-pod-age: 2m
  enforce-after-pod-age-by-instance-group:
    batch: 30s
instance-group-label: resource_channel
unschedulable-pod-timeout-duration: 10m
executor-prioritized-node-label:
  label-name: karpenter.sh/capacity-type
  label-values-descending-priority: [spot, on-demand]
# Only for --spark-extender.
server:
  port: 8483
  management-port: 8484
  context-path: /spark-scheduler
