{{- $settings := include "judgewatch.settings" . | fromYaml -}}
apiVersion: v1
kind: Service
metadata: {{- include "judgewatch.metadata" (list .) | nindent 2 }}
spec:
  selector: {{- include "judgewatch.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: {{ $settings.metricsPort }}, targetPort: metrics}
    {{- if $settings.webIsServed }}
    - {name: web, port: {{ $settings.webPort }}, targetPort: web}
    {{- end }}
