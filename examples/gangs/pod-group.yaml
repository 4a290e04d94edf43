# A launcher that starts only when the whole job's 5 CPUs can be held. It needs the CRD:
#   kubectl apply -f deploy/crds/podgroups.scheduling.x-k8s.io.yaml
apiVersion: scheduling.x-k8s.io/v1alpha1
kind: PodGroup
metadata:
  name: sweep
spec:
  minMember: 1
  minResources: {cpu: "5", memory: 5Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: sweep-launcher
  labels:
    scheduling.x-k8s.io/pod-group: sweep
spec:
  schedulerName: berth
  restartPolicy: Never
  containers:
    - name: launcher
      image: busybox:1.37
      command: [sleep, "60"]
      resources:
        requests: {cpu: "1", memory: 1Gi}
