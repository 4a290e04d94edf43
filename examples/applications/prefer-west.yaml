# Exchanges the detector's recommendations:
#   kubectl patch application video --type json --patch-file examples/applications/prefer-west.yaml
- op: replace
  path: /spec/workloads/0/nodeRecommendations
  value: {cpu-1: 0.1, cpu-2: 0.9}
