{{- if .Values.prometheusRule.enabled -}}
{{- $groups := list -}}
{{- range $path, $text := include "judgewatch.generated" . | fromJson -}}
{{- if hasPrefix "prometheus/" $path -}}
{{- $groups = concat $groups (required (printf "prometheusRule: what is given for %s is not a rule file" $path) (fromYaml $text).groups) -}}
{{- end -}}
{{- end -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "judgewatch.metadata" (list . .Values.prometheusRule.labels) | nindent 2 }}
spec:
  groups: {{- toYaml $groups | nindent 4 }}
{{- end }}
