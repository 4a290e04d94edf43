# The link between the two CPU nodes of examples/nodes.yaml, in both directions.
apiVersion: qos-scheduler.siemens.com/v1alpha1
kind: NetworkTopology
metadata:
  name: campus
spec:
  networkImplementation: campus
  physicalBase: ""
  nodes:
    - {name: cpu-1, ipAddress: 192.0.2.1}
    - {name: cpu-2, ipAddress: 192.0.2.2}
  links:
    - name: east-west
      source: cpu-1
      target: cpu-2
      capabilities: {bandWidthBits: 1G, latencyNanos: "2e6"}
    - name: west-east
      source: cpu-2
      target: cpu-1
      capabilities: {bandWidthBits: 1G, latencyNanos: "2e6"}
