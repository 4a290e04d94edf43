# A pod in the form of a Spark driver, to try without Spark. It starts only with room for two executors:
#   kubectl apply -f deploy/crds/resourcereservations.yaml -f examples/spark/driver.yaml
#   kubectl get rr pi -o yaml
apiVersion: v1
kind: Pod
metadata:
  name: pi
  labels:
    spark-role: driver
    spark-app-id: pi
  annotations:
    spark-driver-cpu: "1"
    spark-driver-mem: 1408Mi
    spark-executor-cpu: "1"
    spark-executor-mem: 2432Mi
    spark-dynamic-allocation-enabled: "true"
    spark-dynamic-allocation-min-executor-count: "2"
    spark-dynamic-allocation-max-executor-count: "10"
spec:
  schedulerName: berth
  containers:
    - name: driver
      image: registry.k8s.io/pause:3.10
      resources:
        requests: {cpu: "1", memory: 1408Mi}
