# docs/install.md explains these.

image:
  # The images are <registry>/berth-core and <registry>/berth-k8shim. `make images` names them so.
  registry: localhost
  tag: ""  # The chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []  # Names of Secrets

# The values of spec.schedulerName that Berth answers to.
schedulerNames: [berth]
partition: default
# The text of queues.yaml: --set-file queues=queues.yaml. Without it, each namespace gets a fair share.
queues: ""
# Further keys of the ConfigMap berth-config, such as event.ringBufferCapacity.
settings: {}

replicas: 2
leaderElection:
  enabled: true
fencing:
  # An admission policy refuses the bindings and evictions of a former leader.
  enabled: true
# Core and shim in Deployments of their own, with mutual TLS between them.
split: false
# One replica that may only list and watch, and shows what Berth would do.
dryRun: false

# Each gives the shim the rights that it needs for that feature.
features:
  migration: true
  protectReservedNodes: true
  podGroups: true  # scheduler-plugins' PodGroups
  volcano: false  # Volcano's PodGroups. The scheduler name volcano implies it.
  spark: false  # ResourceReservations and Demands. The scheduler name spark-scheduler implies it.
  standInPods: false  # Creates pods.
  applications: false  # Creates pods, Services and Secrets, and reads Secrets.

# Only the first is Berth's own. One that the cluster has from elsewhere is left alone, and none is ever deleted.
crds:
  migration: true
  podGroups: false
  volcano: false
  spark: false
  applications: false

token:
  # The core's HTTP needs the key `token` of the Secret <release>-token. Otherwise every pod can read the cluster's state.
  required: true
  generate: true  # With false, create that Secret yourself.

tls:
  # For `split`. With false, create the Secrets <release>-core-tls and <release>-shim-tls yourself.
  generate: true

# docs/security.md explains these two.
resourcePolicies:
  # An Application needs the right to create pods, and a Migration the right to evict.
  enabled: true
webhook:
  # Stamps pods with their real user, and refuses forged identity and binding annotations.
  enabled: false
  routeNamespaces: []  # Their pods come to Berth unless they name another scheduler.
  # These may state any identity, as Kubernetes' controllers and the shim may.
  trustedUsers: []
  trustedGroups: []
  failurePolicy: Ignore  # With Fail, routed namespaces get no new pods while Berth is down.
  port: 9443
  generateCertificate: true  # With false, create the Secret <release>-webhook-tls yourself, and set caBundle.
  caBundle: ""  # PEM

spark:
  config: ""  # The text of Palantir's install.yml
  extender: false

core:
  extraArgs: []
  extraVolumeMounts: []
  resources:
    requests: {cpu: 100m, memory: 256Mi}
shim:
  extraArgs: []
  extraVolumeMounts: []
  resources:
    requests: {cpu: 100m, memory: 256Mi}

uninstall:
  # Two Jobs end the migrations under way, and remove what the shim has left on other objects.
  hooks: true

listenHost: 0.0.0.0  # "[::]" in an IPv6 cluster
priorityClassName: ""  # Without it, the chart makes one.
nodeSelector: {kubernetes.io/os: linux}
tolerations: []
podAnnotations: {}
extraVolumes: []

monitoring:
  serviceMonitor: false
  alerts: false
  dashboard: false
  labels: {}  # For the ServiceMonitor and the PrometheusRule, if Prometheus selects by some.
