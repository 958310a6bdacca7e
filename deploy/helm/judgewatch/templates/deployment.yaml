{{- $settings := include "judgewatch.settings" . | fromYaml -}}
{{- $name := include "judgewatch.fullname" . -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "judgewatch.metadata" (list .) | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  # A pod that Kafka refuses is ready for a moment. It must not replace one that works.
  minReadySeconds: 20
  strategy:
    # SQLite has one writer, and its volume one node.
    type: {{ ternary "RollingUpdate" "Recreate" $settings.postgresql }}
    {{- if $settings.postgresql }}
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
    {{- end }}
  selector:
    matchLabels: {{- include "judgewatch.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "judgewatch.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- merge (dict "checksum/config" (include "judgewatch.files" . | sha256sum)) .Values.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "judgewatch.pod" . | nindent 6 }}
      serviceAccountName: {{ .Values.serviceAccount.name | default (ternary $name "default" .Values.serviceAccount.create) | quote }}
      containers:
        - {{- include "judgewatch.container" . | nindent 10 }}
          args: [run, --config, /etc/judgewatch/judgewatch.yaml]
          ports:
            - {name: metrics, containerPort: {{ $settings.metricsPort }}}
            {{- if $settings.webIsServed }}
            - {name: web, containerPort: {{ $settings.webPort }}}
            {{- end }}
          # None asks /readyz. While Kafka is down, the drill-down is needed most.
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
      volumes:
        - name: data
          {{- if $settings.claim }}
          persistentVolumeClaim: {claimName: {{ .Values.persistence.existingClaim | default $name | quote }}}
          {{- else }}
          emptyDir: {}
          {{- end }}
        - name: config
          configMap: {name: {{ $name }}}
        {{- include "judgewatch.secretVolumes" . | indent 8 }}
