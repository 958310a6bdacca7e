{{- if and (include "judgewatch.settings" . | fromYaml).claim (not .Values.persistence.existingClaim) -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "judgewatch.metadata" (list .) | nindent 2 }}
  annotations:
    # It holds people's labels, which cannot be read again from Kafka.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.persistence.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ .Values.persistence.size | quote }}}
{{- end }}
