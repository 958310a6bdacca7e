{{- define "judgewatch.config" -}}
{{- $config := .Values.config | default "kafka: {bootstrap_servers: ['kafka:9092'], topics: [llm-conversations]}" -}}
{{- ternary $config (toYaml $config) (kindIs "string" $config) | trimPrefix "\ufeff" -}}
{{- end -}}

{{- define "judgewatch.files" -}}
{{- merge (dict "judgewatch.yaml" (include "judgewatch.config" .)) .Values.files | toYaml -}}
{{- end -}}

{{/* What the templates need to know of the config, as YAML. Refuses what cannot work. */}}
{{- define "judgewatch.settings" -}}
{{- $config := include "judgewatch.config" . | fromYaml -}}
{{- with $config.Error }}{{ fail (printf "config: should be the text of judgewatch.yaml, as --set-file config=judgewatch.yaml gives it (%s)" .) }}{{ end -}}
{{- $web := $config.web | default dict -}}
{{- $url := .Values.postgresql.url -}}
{{- $postgresql := or $url .Values.postgresql.urlSecret.name -}}
{{- if and (gt (int .Values.replicas) 1) (not $postgresql) -}}
{{- fail "replicas: more than one needs PostgreSQL, or each would keep its own counts and spend its own budget; set postgresql.url or postgresql.urlSecret.name" -}}
{{- end -}}
{{- if and $url .Values.postgresql.urlSecret.name -}}
{{- fail "postgresql: set url or urlSecret.name, not both" -}}
{{- end -}}
{{- if and $url (not (regexMatch "^postgres(ql)?://" $url)) -}}
{{- fail "postgresql.url: should start with postgresql://" -}}
{{- end -}}
{{- if regexMatch "://[^/@]*:[^@]*@|[?&]password=" $url -}}
{{- fail "postgresql.url: would show its password in the Deployment; put PGPASSWORD in a Secret of envFromSecrets, or use postgresql.urlSecret" -}}
{{- end -}}
{{- if $config.store -}}
{{- fail "config: remove `store`; the chart sets it from `persistence` or `postgresql`" -}}
{{- end -}}
{{- if $web.token -}}
{{- fail "config: web.token would be readable in a ConfigMap; name a Secret in web.tokenSecret" -}}
{{- end -}}
{{- $guarded := or .Values.web.tokenSecret.name $web.trusted_proxies -}}
{{- $host := $web.host | default (ternary "0.0.0.0" "127.0.0.1" (not (empty $guarded))) -}}
{{- $hosts := $web.allowed_hosts | default list -}}
name: {{ $config.name | default "default" | quote }}
postgresql: {{ not (empty $postgresql) }}
claim: {{ and .Values.persistence.enabled (empty $postgresql) }}
metricsPort: {{ ($config.metrics | default dict).port | default 9750 }}
webPort: {{ $web.port | default 8750 }}
webHost: {{ $host | quote }}
webIsServed: {{ and (ne (toString $web.enabled) "false") (not (has $host (list "127.0.0.1" "localhost" "::1"))) }}
allowedHosts: {{ join "," $hosts | quote }}
{{- end -}}

{{/* The generated files to install, by their path under the folder of `judgewatch generate`. */}}
{{- define "judgewatch.generated" -}}
{{- $name := (include "judgewatch.settings" . | fromYaml).name -}}
{{- $sections := dict
  "prometheusRule" (dict "recording" "prometheus/judgewatch-%s.yaml" "alerts" "prometheus/judgewatch-%s.yaml")
  "dashboards" (dict "overview" "grafana/dashboards/%s.json" "criterion" "grafana/dashboards/%s.json" "health" "grafana/dashboards/%s.json") -}}
{{- $files := dict -}}
{{- range $section, $paths := $sections -}}
{{- $values := get $.Values $section -}}
{{- range $key, $pattern := ternary $paths dict $values.enabled -}}
{{- $path := printf $pattern $key -}}
{{- $text := printf "%s\n" (get $values $key | trimPrefix "\ufeff" | replace "\r\n" "\n" | trim) -}}
{{- if not (contains (printf "deployment=\"%s\"" $name) (replace "\\\"" "\"" $text)) -}}
{{- fail (printf "%s.%s: is missing, or is not for the deployment %q; run `judgewatch generate DIR` with your config, and pass --set-file %s.%s=DIR/%s" $section $key $name $section $key $path) -}}
{{- end -}}
{{- $_ := set $files $path $text -}}
{{- end -}}
{{- end -}}
{{- toJson $files -}}
{{- end -}}
