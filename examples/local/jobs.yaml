# With berth-core running: bazel-bin/examples/local/berth-local --jobs examples/local/jobs.yaml
capacity: {cpu: 4}
queues: |
  partitions:
    - name: local
      queues:
        - name: root
          submitacl: "*"
          properties: {preemption.delay: 1s}
          queues:
            - name: batch
            - name: research
              resources:
                guaranteed: {cpu: 3}
jobs:
  # Fills the machine.
  - name: crunch
    queue: root.batch
    count: 4
    command: sleep 4; echo "crunched part $BERTH_INDEX"
  # Its queue is guaranteed room, so three parts of crunch are stopped. They run again afterwards.
  - name: train
    queue: root.research
    delay: 1s
    count: 3
    gang: true
    command: echo "trainer $BERTH_INDEX of $BERTH_COUNT"; sleep 1
