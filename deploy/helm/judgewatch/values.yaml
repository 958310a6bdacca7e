image:
  # No image is published. Build the Dockerfile, push it to your registry, and name it here.
  repository: judgewatch
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
imagePullSecrets: []

# judgewatch.yaml, as text (--set-file config=judgewatch.yaml) or as keys and values.
# With none, it reads the topic llm-conversations from kafka:9092.
config:
# More files to put beside it in /etc/judgewatch, by name: schemas, Python checks, a CA.
files: {}

# The chart takes no secret itself, only the names of Secrets that exist.
# Each key of these becomes a variable: OPENAI_API_KEY, KAFKA_SASL_PASSWORD, PGPASSWORD...
envFromSecrets: []
# Each of these is mounted at /etc/secrets/NAME: certificates, keys, password files.
mountSecrets: []
# More variables, as in a container's spec.
env: []

web:
  # A Secret with the drill-down's token. Without a token or config.web.trusted_proxies, the
  # pages stay on the pod's loopback, where kubectl port-forward reaches them.
  tokenSecret: {name: "", key: token}

# More than one needs PostgreSQL.
replicas: 1

postgresql:
  # As in postgresql://judgewatch@db/judgewatch, with the password in PGPASSWORD.
  url: ""
  # Or a Secret with the whole URL.
  urlSecret: {name: "", key: uri}

# The SQLite store's volume, when there is no PostgreSQL. It outlives the release.
persistence:
  enabled: true
  size: 10Gi
  storageClass: "" # the cluster's default. SQLite needs a block device, not NFS
  existingClaim: ""

serviceMonitor:
  enabled: false
  interval: 15s
  labels: {}

# What `judgewatch generate` wrote for your config, given with --set-file.
prometheusRule:
  enabled: false
  recording: "" # prometheus/judgewatch-recording.yaml
  alerts: "" # prometheus/judgewatch-alerts.yaml
  labels: {}
dashboards:
  enabled: false
  overview: "" # grafana/dashboards/overview.json
  criterion: ""
  health: ""
  labels: {grafana_dashboard: "1"}

# A Job before each install and upgrade. It stops the release if the config is not valid, or if
# the rules or dashboards are not what this image generates for it.
preflight:
  enabled: true
  podAnnotations: {}

resources:
  requests: {cpu: 250m, memory: 256Mi}
  limits: {memory: 512Mi}

serviceAccount:
  create: true
  name: ""
  annotations: {} # such as an IAM role for MSK

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65534
  runAsGroup: 65534
  fsGroup: 65534
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}

fullnameOverride: ""
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
