groups:
- name: berth
  rules:
  - alert: BerthNotScheduling
    expr: absent(berth_k8shim_core_connected{SCOPE} == 1)
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: No shim is connected to a core, so Berth's pods are not being placed.
  - alert: BerthHasNoSingleLeader
    expr: sum(berth_k8shim_leader{SCOPE}) != 1
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: None of the shims holds the Lease, or several believe that they do.
  - alert: BerthBindingsFail
    expr: sum(rate(berth_k8shim_bindings_total{SCOPE, outcome=~"refused|ambiguous|not_tried"}[5m])) > 0.1
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The API server keeps refusing bindings, or leaving them unanswered. The pods' conditions say why.
  - alert: BerthBindingsSlow
    expr: histogram_quantile(0.99, sum by (le) (rate(berth_k8shim_bind_duration_seconds_bucket{SCOPE}[5m]))) > 5
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: One binding in a hundred takes more than 5 seconds.
  - alert: BerthMigrationsUndone
    expr: sum(increase(berth_migrations_total{SCOPE, state="undone"}[1h])) > 5
    labels: {severity: warning}
    annotations:
      summary: More than 5 migrations were undone within an hour. `kubectl get migrations -A -o wide` says why.
