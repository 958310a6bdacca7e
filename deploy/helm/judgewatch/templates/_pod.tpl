{{/* What the service's pod and the preflight's share, so that both see one config. */}}

{{- define "judgewatch.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext: {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- range $key, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
{{- with $value }}
{{ $key }}: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "judgewatch.container" -}}
{{- $settings := include "judgewatch.settings" . | fromYaml -}}
{{- $service := include "judgewatch.fullname" . -}}
name: judgewatch
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext: {{- toYaml .Values.securityContext | nindent 2 }}
resources: {{- toYaml .Values.resources | nindent 2 }}
{{- with .Values.envFromSecrets }}
envFrom:
  {{- range . }}
  - secretRef: {name: {{ quote . }}}
  {{- end }}
{{- end }}
env:
  - name: JUDGEWATCH_WEB__HOST
    value: {{ $settings.webHost | quote }}
  {{- if $settings.webIsServed }}
  {{- $inCluster := printf "%s.%s" $service .Release.Namespace }}
  - name: JUDGEWATCH_WEB__ALLOWED_HOSTS
    value: {{ list $settings.allowedHosts $service $inCluster (print $inCluster ".svc") (print $inCluster ".svc.cluster.local") | compact | join "," | quote }}
  {{- end }}
  {{- range $variable, $secret := dict "JUDGEWATCH_WEB__TOKEN" .Values.web.tokenSecret "JUDGEWATCH_STORE" .Values.postgresql.urlSecret }}
  {{- if $secret.name }}
  - name: {{ $variable }}
    valueFrom:
      secretKeyRef: {{- toYaml $secret | nindent 8 }}
  {{- end }}
  {{- end }}
  {{- with .Values.postgresql.url }}
  - name: JUDGEWATCH_STORE
    value: {{ quote . }}
  {{- end }}
  {{- with .Values.env }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
volumeMounts:
  - {name: data, mountPath: /var/lib/judgewatch}
  - {name: config, mountPath: /etc/judgewatch, readOnly: true}
  {{- range $index, $name := .Values.mountSecrets }}
  - {name: secret-{{ $index }}, mountPath: {{ print "/etc/secrets/" $name | quote }}, readOnly: true}
  {{- end }}
{{- end -}}

{{- define "judgewatch.secretVolumes" -}}
{{- range $index, $name := .Values.mountSecrets }}
- name: secret-{{ $index }}
  secret: {secretName: {{ quote $name }}, defaultMode: 288} # 0440
{{- end }}
{{- end -}}
