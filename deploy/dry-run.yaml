# All that `berth-k8shim --dry-run` needs, and none of it writes. docs/dry-run.md says how to use it.
apiVersion: v1
kind: Namespace
metadata: {name: berth-trial}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: berth-dry-run, namespace: berth-trial}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: berth-dry-run}
rules:
- apiGroups: [""]
  resources: [pods, nodes, namespaces, persistentvolumes, persistentvolumeclaims]
  verbs: [list, watch]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [list, watch]
- apiGroups: [scheduling.k8s.io]
  resources: [priorityclasses]
  verbs: [list, watch]
- apiGroups: [storage.k8s.io]
  resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
  verbs: [list, watch]
# For gangs and Spark jobs, where these CRDs are installed.
- apiGroups: [scheduling.x-k8s.io, scheduling.volcano.sh]
  resources: [podgroups]
  verbs: [list, watch]
- apiGroups: [sparkscheduler.palantir.com]
  resources: [resourcereservations]
  verbs: [list, watch]
- apiGroups: [scaler.palantir.com]
  resources: [demands]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: berth-dry-run}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-dry-run}
subjects:
- {kind: ServiceAccount, name: berth-dry-run, namespace: berth-trial}
---
# The queues are read from ConfigMaps in this namespace only.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: berth-dry-run, namespace: berth-trial}
rules:
- apiGroups: [""]
  resources: [configmaps]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: berth-dry-run, namespace: berth-trial}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth-dry-run}
subjects:
- {kind: ServiceAccount, name: berth-dry-run, namespace: berth-trial}
