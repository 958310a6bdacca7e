apiVersion: v1
kind: ConfigMap
metadata: {{- include "judgewatch.metadata" (list .) | nindent 2 }}
data: {{- include "judgewatch.files" . | nindent 2 }}
