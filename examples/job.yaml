# A Job whose four pods start together or not at all. Try `kubectl berth what-if -f examples/job.yaml`.
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  parallelism: 4
  completions: 4
  template:
    metadata:
      annotations:
        berth.dev/gang: train
        berth.dev/gang-size: "4"
    spec:
      schedulerName: berth
      restartPolicy: Never
      containers:
        - name: worker
          image: example.com/trainer
          resources:
            limits:
              cpu: 2
              memory: 4Gi
