# A gang under Kubeflow's Spark Operator. The value of spark-app-id must differ between jobs that run at once.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: pi
spec:
  type: Scala
  mode: cluster
  image: spark:4.0.0
  sparkVersion: 4.0.0
  mainClass: org.apache.spark.examples.SparkPi
  mainApplicationFile: local:///opt/spark/examples/jars/spark-examples.jar
  sparkConf:
    spark.kubernetes.scheduler.name: berth
  driver:
    serviceAccount: spark
    cores: 1
    memory: 1g
    labels:
      spark-app-id: pi
    annotations:
      spark-driver-cpu: "1"
      spark-driver-mem: 1408Mi
      spark-executor-cpu: "1"
      spark-executor-mem: 2432Mi
      spark-executor-count: "2"
  executor:
    instances: 2
    cores: 1
    memory: 2g
    labels:
      spark-app-id: pi
