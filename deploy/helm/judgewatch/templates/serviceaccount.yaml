{{- if .Values.serviceAccount.create -}}
{{- $metadata := include "judgewatch.metadata" (list .) | fromYaml -}}
apiVersion: v1
kind: ServiceAccount
metadata: {{- merge (pick .Values.serviceAccount "name" "annotations" | deepCopy) $metadata | toYaml | nindent 2 }}
{{- end }}
