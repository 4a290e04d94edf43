# Four workers that start together, in one zone, or not at all.
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    metadata:
      annotations:
        berth.dev/gang: train
        berth.dev/gang-size: "4"
        berth.dev/gang-required-domain: topology.kubernetes.io/zone
    spec:
      schedulerName: berth
      restartPolicy: Never
      containers:
        - name: worker
          image: busybox:1.37
          command: [sleep, "60"]
          resources:
            requests: {cpu: "2", memory: 1Gi}
