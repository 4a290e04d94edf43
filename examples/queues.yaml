# Apply it in the shim's namespace: kubectl apply -f examples/queues.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: berth-config
data:
  queues.yaml: |
    partitions:
      - name: default
        placementrules:
          - name: provided          # The pod's berth.dev/queue label, or else
          - name: tag               # root.teams.<namespace>
            value: namespace
            create: true
            parent: {name: fixed, value: teams}
        queues:
          - name: root
            submitacl: "*"
            queues:
              - name: etl
                resources:
                  guaranteed: {cpu: 4}
                  max: {cpu: 8, memory: 32Gi}
              - name: teams
                parent: true
                childtemplate:
                  resources:
                    max: {cpu: 4}
