{{- if .Values.dashboards.enabled -}}
{{- $name := include "judgewatch.fullname" . -}}
{{- $metadata := include "judgewatch.metadata" (list . .Values.dashboards.labels) | fromYaml -}}
apiVersion: v1
kind: ConfigMap
metadata: {{- set $metadata "name" (print $name "-dashboards") | toYaml | nindent 2 }}
data:
  {{- range $path, $text := include "judgewatch.generated" . | fromJson }}
  {{- if hasPrefix "grafana/" $path }}
  {{- /* Grafana's sidecar writes the keys of all such ConfigMaps into one folder. */}}
  {{ $.Release.Namespace }}-{{ $name }}-{{ base $path }}: {{ toJson $text }}
  {{- end }}
  {{- end }}
{{- end }}
