# For kube-scheduler --config, beside berth-k8shim --spark-extender. See docs/palantir.md.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
leaderElection:
  resourceName: spark-scheduler
# Otherwise a large cluster offers only some of its nodes.
percentageOfNodesToScore: 100
profiles:
  - schedulerName: spark-scheduler
extenders:
  - urlPrefix: https://localhost:8483/spark-scheduler
    filterVerb: predicates
    nodeCacheCapable: true
    enableHTTPS: true
    tlsConfig:
      caFile: /etc/spark-scheduler/ca.crt
      certFile: /etc/spark-scheduler/client.crt
      keyFile: /etc/spark-scheduler/client.key
