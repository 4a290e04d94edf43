# With batchScheduler: yunikorn, the operator writes task groups for the driver and both executors. It needs
# --enable-batch-scheduler, and the shim needs --scheduler-name berth,yunikorn.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: pi
spec:
  type: Scala
  mode: cluster
  sparkVersion: 3.5.5
  image: spark:3.5.5
  mainClass: org.apache.spark.examples.SparkPi
  mainApplicationFile: local:///opt/spark/examples/jars/spark-examples_2.12-3.5.5.jar
  batchScheduler: yunikorn
  driver:
    cores: 1
    memory: 1g
    serviceAccount: spark-operator-spark
  executor:
    instances: 2
    cores: 2
    memory: 2g
