# The whole product on one machine, for trying it: docker compose -f deploy/compose.yaml up --build
name: judgewatch

x-judgewatch: &judgewatch
  build: ..
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

# `generate` and `run` must see the same settings, or the rules would be for another config.
x-judge: &judge
  JUDGEWATCH_JUDGE__MODEL: ${JUDGEWATCH_JUDGE__MODEL:-}
  JUDGEWATCH_JUDGE__BASE_URL: ${JUDGEWATCH_JUDGE__BASE_URL:-}

x-after-generate: &after-generate
  depends_on:
    generate: {condition: service_completed_successfully}
  restart: unless-stopped

services:
  kafka:
    image: apache/kafka:4.1.2
    environment:
      CLUSTER_ID: anVkZ2V3YXRjaC1kZW1vIQ
      KAFKA_HEAP_OPTS: -Xmx512m
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: STACK://:19092,HOST://:9092,CONTROLLER://127.0.0.1:19093
      KAFKA_ADVERTISED_LISTENERS: STACK://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: STACK:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: STACK
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:19093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # The demo's traffic never ends, so each partition keeps about 200 MB.
      KAFKA_LOG_RETENTION_BYTES: 200000000
      KAFKA_LOG_SEGMENT_BYTES: 50000000
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/19092"]
      interval: 3s
      retries: 60
    restart: unless-stopped

  # judgewatch creates no topic, and refuses to start without its own.
  topic:
    image: apache/kafka:4.1.2
    command:
      - /opt/kafka/bin/kafka-topics.sh
      - --bootstrap-server=kafka:19092
      - --create
      - --if-not-exists
      - --topic=judgewatch-demo
      - --partitions=3
    depends_on:
      kafka: {condition: service_healthy}

  generate:
    <<: *judgewatch
    command: [generate, ., --config, /etc/judgewatch/judgewatch.yaml]
    environment: *judge
    volumes:
      - ./compose/judgewatch.yaml:/etc/judgewatch/judgewatch.yaml:ro
      - generated:/var/lib/judgewatch
    healthcheck: {disable: true}

  judgewatch:
    <<: *judgewatch
    # A published port does not reach the container's loopback, and any other address needs a
    # token. The first start makes one: docker compose -f deploy/compose.yaml exec judgewatch cat token
    entrypoint:
      - sh
      - -ec
      - |
        umask 077
        test -s token || python -c 'import secrets; print(secrets.token_hex(24))' > token
        JUDGEWATCH_WEB__TOKEN=$$(cat token) exec judgewatch "$$@"
      - sh
    command: [run, --config, /etc/judgewatch/judgewatch.yaml, --web-host, 0.0.0.0]
    environment:
      <<: *judge
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
    ports: ["127.0.0.1:8750:8750", "127.0.0.1:9750:9750"]
    volumes:
      - ./compose/judgewatch.yaml:/etc/judgewatch/judgewatch.yaml:ro
      - store:/var/lib/judgewatch
    depends_on:
      topic: {condition: service_completed_successfully}
    stop_grace_period: 30s
    restart: unless-stopped

  traffic:
    <<: *judgewatch
    command: [demo-traffic, --bootstrap-servers, "kafka:19092"]
    depends_on:
      topic: {condition: service_completed_successfully}
    healthcheck: {disable: true}
    restart: unless-stopped

  prometheus:
    <<: *after-generate
    image: prom/prometheus:v3.13.4
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.external-url=http://localhost:9090
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./compose/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - generated:/generated:ro
      - prometheus:/prometheus

  alertmanager:
    <<: *after-generate
    image: prom/alertmanager:v0.28.1
    command:
      - --config.file=/generated/alertmanager/judgewatch.yaml
      - --storage.path=/alertmanager
      - --web.external-url=http://localhost:9093
      - --cluster.listen-address=
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - generated:/generated:ro
      - alertmanager:/alertmanager

  grafana:
    <<: *after-generate
    image: grafana/grafana:12.3.3
    environment:
      # Anyone on this machine may look, and there is no admin with a well-known password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /generated/grafana/dashboards/overview.json
    ports: ["127.0.0.1:3000:3000"]
    # Without Grafana's own copy of the alerts, which would fire beside Prometheus's.
    volumes:
      - ../grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./compose/grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/judgewatch.yaml:ro
      - generated:/generated:ro

volumes:
  kafka:
  store:
  generated:
  prometheus:
  alertmanager:
