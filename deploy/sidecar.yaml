# judgewatch in the pod of the application that it watches. The chart is the safer choice; see
# docs/deploy.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-bot-judgewatch
data:
  judgewatch.yaml: |
    name: shop-bot
    kafka:
      bootstrap_servers: ["kafka:9092"]
      topics: [llm-conversations]
    # Every pod's sidecar joins one consumer group, so they must share one store.
    store: postgresql://judgewatch@postgres/judgewatch
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop-bot
spec:
  replicas: 3
  selector:
    matchLabels: {app: shop-bot}
  template:
    metadata:
      labels: {app: shop-bot}
    spec:
      containers:
        - name: shop-bot
          image: shop-bot:1.0.0 # yours
        - name: judgewatch
          image: judgewatch:0.1.0
          # A pod is unready while any of its containers is stopped or fails a probe. So this one
          # has no probes, and restarts judgewatch itself. The MonitorAbsent alert watches it.
          command:
            - sh
            - -c
            - |
              # In KiB, and under the memory limit, at which the kernel would kill this shell too.
              ulimit -d 819200
              trap 'kill $!; wait; exit 0' TERM
              while true; do
                judgewatch run --config /etc/judgewatch/judgewatch.yaml & wait $!
                sleep 30 & wait $!
              done
          # All optional, since a missing Secret or ConfigMap would keep the pod from starting.
          envFrom:
            # PGPASSWORD, OPENAI_API_KEY, KAFKA_SASL_PASSWORD
            - secretRef: {name: shop-bot-judgewatch, optional: true}
          ports:
            - {name: judgewatch, containerPort: 9750}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: "1", memory: 1Gi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65534
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: judgewatch-config, mountPath: /etc/judgewatch, readOnly: true}
            - {name: judgewatch-scratch, mountPath: /var/lib/judgewatch}
      volumes:
        - name: judgewatch-config
          configMap: {name: shop-bot-judgewatch, optional: true}
        # With no size limit, since passing one evicts the pod.
        - name: judgewatch-scratch
          emptyDir: {}
