# A server that is moved live, and a client that reaches it through the Service "requests". See docs/handover.md.
#   kubectl create configmap store --from-file=examples/handover/store.py
#   kubectl apply -f examples/handover/application.yaml
apiVersion: qos-scheduler.siemens.com/v1alpha1
kind: ApplicationGroup
metadata:
  name: handover
spec: {}
---
apiVersion: qos-scheduler.siemens.com/v1alpha1
kind: Application
metadata:
  name: kv
  labels:
    application-group: handover
spec:
  workloads:
    - basename: store
      template:
        metadata:
          labels:
            berth.dev/migration: live
        spec:
          containers:
            - name: store
              image: python:3.11-slim
              command: [python3, /app/store.py]
              args: [--host, $(POD_IP), --port, "8080", --data, /data]
              env:
                - name: POD_IP
                  valueFrom: {fieldRef: {fieldPath: status.podIP}}
              ports:
                - {name: berth-handover, containerPort: 8080}
              readinessProbe:
                httpGet: {path: /healthz, port: 8080}
                periodSeconds: 1
              resources:
                requests: {cpu: 500m, memory: 256Mi}
              volumeMounts:
                - {name: app, mountPath: /app}
                - {name: data, mountPath: /data}
          volumes:
            - {name: app, configMap: {name: store}}
            - {name: data, emptyDir: {}}
    - basename: client
      channels:
        - basename: requests
          otherWorkload: {applicationName: kv, basename: store, port: 8080}
      template:
        spec:
          containers:
            - name: client
              image: python:3.11-slim
              command: [sleep, infinity]
              resources:
                requests: {cpu: 100m}
