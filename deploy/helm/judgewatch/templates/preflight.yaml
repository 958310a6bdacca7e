{{- if .Values.preflight.enabled -}}
{{- $name := printf "%s-preflight" (include "judgewatch.fullname" .) -}}
{{- $metadata := set (include "judgewatch.metadata" (list .) | fromYaml) "name" $name -}}
{{- $hook := dict "helm.sh/hook" "pre-install,pre-upgrade" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- toYaml $metadata | nindent 2 }}
  annotations: {{- merge (dict "helm.sh/hook-weight" "-1") $hook | toYaml | nindent 4 }}
data: {{- include "judgewatch.files" . | nindent 2 }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- toYaml $metadata | nindent 2 }}
  annotations: {{- toYaml $hook | nindent 4 }}
spec:
  backoffLimit: 0
  template:
    metadata:
      # Not the service's labels, or its Service would select this pod.
      labels: {app.kubernetes.io/name: judgewatch-preflight}
      annotations: {{- toYaml .Values.preflight.podAnnotations | nindent 8 }}
    spec:
      {{- include "judgewatch.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{- include "judgewatch.container" . | nindent 10 }}
          command:
            - sh
            - -ec
            - |
              judgewatch generate . --config /etc/judgewatch/judgewatch.yaml > /dev/null
              same() {
                echo "$1  $2" | sha256sum --check --status && return
                echo "$2 is not what this image generates for this config; run judgewatch generate again" >&2
                exit 1
              }
              {{- range $path, $text := include "judgewatch.generated" . | fromJson }}
              same {{ sha256sum $text }} {{ $path }}
              {{- end }}
      volumes:
        - name: data
          emptyDir: {}
        - name: config
          configMap: {name: {{ $name }}}
        {{- include "judgewatch.secretVolumes" . | indent 8 }}
{{- end }}
