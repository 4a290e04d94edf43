# A pod that another scheduler has placed. Berth counts its room and leaves it alone.
apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: default
spec:
  nodeName: cpu-1
  containers:
    - name: main
      image: busybox
      command: [sleep, "3600"]
      resources:
        requests: {cpu: "3", memory: 4Gi}
