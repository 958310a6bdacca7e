{{/* The release `judgewatch` gives deploy/judgewatch, which is what alerts name when they know no pod. */}}
{{- define "judgewatch.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-judgewatch" .Release.Name) (contains "judgewatch" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{- define "judgewatch.selector" -}}
app.kubernetes.io/name: judgewatch
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "judgewatch.labels" -}}
{{ include "judgewatch.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end -}}

{{/* Takes the root, and any more labels. */}}
{{- define "judgewatch.metadata" -}}
{{- $root := first . -}}
name: {{ include "judgewatch.fullname" $root }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- merge (include "judgewatch.labels" $root | fromYaml) (rest . | first | default dict) | toYaml | nindent 2 }}
{{- end -}}
