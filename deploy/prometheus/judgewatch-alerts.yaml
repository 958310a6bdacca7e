# Written by `judgewatch generate`. Change the config and run it again; edits here are lost.
groups:
- name: judgewatch-default-alerts
  interval: 15s
  rules:
  - alert: CriterionCollapsed
    expr: judgewatch:alert:firing{deployment="default", reading="judged", against="objective"}
    labels:
      monitor: judgewatch
      severity: '{{ $labels.severity }}'
    annotations:
      summary: '{{ (index .Labels "criterion") }} is at {{ range printf "judgewatch:alert:fact{fact=''percent'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.1f" .Value }}{{ end }}% {{ if eq (index .Labels "scope") "slice" }}for model={{ printf "%q" (index .Labels "model") }}, prompt_version={{ printf "%q" (index .Labels "prompt_version") }}{{ else }}overall{{ end }}, below its objective of {{ range printf "judgewatch:alert:fact{fact=''limit'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.4g" .Value }}{{ end }}%'
      description: '{{ range printf "judgewatch:alert:fact{fact=''failures'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.0f" .Value }}{{ end }} of {{ range printf "judgewatch:alert:fact{fact=''verdicts'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.0f" .Value }}{{ end }} verdicts failed in the last {{ range printf "judgewatch:alert:fact{fact=''minutes'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.0f" .Value }}{{ end }} minutes.{{ range printf "judgewatch:alert:fact{fact=''minutes_behind'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ if gt .Value 3.0 }} These replies are about {{ printf "%.0f" .Value }} minutes old: judgewatch is behind.{{ end }}{{ end }} Open http://localhost:8750/criteria/{{ (index .Labels "criterion") }}?at={{ range printf "judgewatch:alert:fact{fact=''event_time'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.0f" .Value }}{{ end }}{{ if eq (index .Labels "scope") "slice" }}&slice.model={{ urlquery (index .Labels "model") }}&slice.prompt_version={{ urlquery (index .Labels "prompt_version") }}{{ else }}{{ end }} after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment=''default'',namespace!='''',pod!=''''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750'
      drill_down_url: http://localhost:8750/criteria/{{ (index .Labels "criterion") }}?at={{ range printf "judgewatch:alert:fact{fact='event_time',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.0f" .Value }}{{ end }}{{ if eq (index .Labels "scope") "slice" }}&slice.model={{ urlquery (index .Labels "model") }}&slice.prompt_version={{ urlquery (index .Labels "prompt_version") }}{{ else }}{{ end }}
      runbook_url: http://localhost:8750/runbook#criterioncollapsed
  - alert: CriterionDropped
    expr: judgewatch:alert:firing{deployment="default", reading="judged", against="baseline"}
    labels:
      monitor: judgewatch
      severity: '{{ $labels.severity }}'
    annotations:
      summary: '{{ (index .Labels "criterion") }} has dropped to {{ range printf "judgewatch:alert:fact{fact=''percent'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.1f" .Value }}{{ end }}% {{ if eq (index .Labels "scope") "slice" }}for model={{ printf "%q" (index .Labels "model") }}, prompt_version={{ printf "%q" (index .Labels "prompt_version") }}{{ else }}overall{{ end }}, where its baseline allows {{ range printf "judgewatch:alert:fact{fact=''limit'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.4g" .Value }}{{ end }}%'
      description: '{{ range printf "judgewatch:alert:fact{fact=''failures'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.0f" .Value }}{{ end }} of {{ range printf "judgewatch:alert:fact{fact=''verdicts'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.0f" .Value }}{{ end }} verdicts failed in the last {{ range printf "judgewatch:alert:fact{fact=''minutes'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.0f" .Value }}{{ end }} minutes.{{ range printf "judgewatch:alert:fact{fact=''minutes_behind'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ if gt .Value 3.0 }} These replies are about {{ printf "%.0f" .Value }} minutes old: judgewatch is behind.{{ end }}{{ end }} Open http://localhost:8750/criteria/{{ (index .Labels "criterion") }}?at={{ range printf "judgewatch:alert:fact{fact=''event_time'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.0f" .Value }}{{ end }}{{ if eq (index .Labels "scope") "slice" }}&slice.model={{ urlquery (index .Labels "model") }}&slice.prompt_version={{ urlquery (index .Labels "prompt_version") }}{{ else }}{{ end }} after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment=''default'',namespace!='''',pod!=''''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750'
      drill_down_url: http://localhost:8750/criteria/{{ (index .Labels "criterion") }}?at={{ range printf "judgewatch:alert:fact{fact='event_time',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.0f" .Value }}{{ end }}{{ if eq (index .Labels "scope") "slice" }}&slice.model={{ urlquery (index .Labels "model") }}&slice.prompt_version={{ urlquery (index .Labels "prompt_version") }}{{ else }}{{ end }}
      runbook_url: http://localhost:8750/runbook#criteriondropped
  - alert: CriterionUnverified
    expr: judgewatch:alert:firing{deployment="default", reading="worst"}
    labels:
      monitor: judgewatch
      severity: '{{ $labels.severity }}'
    annotations:
      summary: '{{ (index .Labels "criterion") }} cannot be verified {{ if eq (index .Labels "scope") "slice" }}for model={{ printf "%q" (index .Labels "model") }}, prompt_version={{ printf "%q" (index .Labels "prompt_version") }}{{ else }}overall{{ end }}: it may be below the {{ range printf "judgewatch:alert:fact{fact=''limit'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.4g" .Value }}{{ end }}% of its {{ (index .Labels "against") }}'
      description: '{{ range printf "judgewatch:alert:fact{fact=''unknown'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.0f" .Value }}{{ end }} replies were not evaluated or are overdue, and {{ range printf "judgewatch:alert:fact{fact=''failures'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.0f" .Value }}{{ end }} of {{ range printf "judgewatch:alert:fact{fact=''verdicts'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.0f" .Value }}{{ end }} verdicts failed in the last {{ range printf "judgewatch:alert:fact{fact=''minutes'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.0f" .Value }}{{ end }} minutes.{{ range printf "judgewatch:alert:fact{fact=''minutes_behind'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ if gt .Value 3.0 }} These replies are about {{ printf "%.0f" .Value }} minutes old: judgewatch is behind.{{ end }}{{ end }} Open http://localhost:8750/criteria/{{ (index .Labels "criterion") }}?at={{ range printf "judgewatch:alert:fact{fact=''event_time'',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.0f" .Value }}{{ end }}{{ if eq (index .Labels "scope") "slice" }}&slice.model={{ urlquery (index .Labels "model") }}&slice.prompt_version={{ urlquery (index .Labels "prompt_version") }}{{ else }}{{ end }}&outcome=not_evaluated after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment=''default'',namespace!='''',pod!=''''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750'
      drill_down_url: http://localhost:8750/criteria/{{ (index .Labels "criterion") }}?at={{ range printf "judgewatch:alert:fact{fact='event_time',deployment=%q,criterion=%q,scope=%q,model=%q,prompt_version=%q,reading=%q,against=%q}" (index .Labels "deployment") (index .Labels "criterion") (index .Labels "scope") (index .Labels "model") (index .Labels "prompt_version") (index .Labels "reading") (index .Labels "against") | query }}{{ printf "%.0f" .Value }}{{ end }}{{ if eq (index .Labels "scope") "slice" }}&slice.model={{ urlquery (index .Labels "model") }}&slice.prompt_version={{ urlquery (index .Labels "prompt_version") }}{{ else }}{{ end }}&outcome=not_evaluated
      runbook_url: http://localhost:8750/runbook#criterionunverified
  - alert: MonitorAbsent
    expr: absent(judgewatch_records_total{deployment="default"})
    for: 3m
    labels:
      monitor: judgewatch
      severity: critical
    annotations:
      summary: judgewatch is not being scraped, so nothing is watched
      description: See whether it is running, and why Prometheus's target is down. Open http://localhost:8750/health after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment='default',namespace!='',pod!=''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#monitorabsent
  - alert: MonitorStalled
    expr: group by (deployment) (judgewatch_dependency_up{deployment="default"} == 0 or judgewatch_healthy{deployment="default"} == 0)
    for: 5m
    labels:
      monitor: judgewatch
      severity: critical
    annotations:
      summary: judgewatch is running, but a replica cannot count conversations
      description: It cannot use Kafka or its store, or a loop is stuck. /readyz says which. Open http://localhost:8750/health after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment='default',namespace!='',pod!=''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#monitorstalled
  - alert: MonitorLagging
    expr: |-
      sum by (deployment) (judgewatch_lag_records{deployment="default"})
      > sum by (deployment) (increase(judgewatch_records_total{deployment="default", fate=~"scored|own_traffic|no_reply|provider_error|redacted|truncated|not_captured|no_model_call|tombstone|undecodable|unknown_format|invalid|too_large|too_deep"}[5m])) * 1
    for: 5m
    labels:
      monitor: judgewatch
      severity: critical
    annotations:
      summary: judgewatch is over 5 minutes of work behind its topic
      description: Its rates describe older traffic, so a collapse would page late. Open http://localhost:8750/health after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment='default',namespace!='',pod!=''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#monitorlagging
  - alert: OffsetsLost
    expr: |-
      group by (deployment) (
        increase(judgewatch_offsets_lost_total{deployment="default"}[30m]) > 0
        or judgewatch_offsets_lost_total{deployment="default"} > 0 and time() - judgewatch_start_time_seconds{deployment="default"} < 1800
      )
    labels:
      monitor: judgewatch
      severity: warning
    annotations:
      summary: Kafka deleted records before judgewatch had read them
      description: They are in no pass rate. The log's offsets_lost lines say where and how many. Open http://localhost:8750/health after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment='default',namespace!='',pod!=''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#offsetslost
  - alert: StoresDiffer
    expr: count by (deployment) (group by (deployment, store) (judgewatch_store_info{deployment="default"})) > 1
    for: 15m
    labels:
      monitor: judgewatch
      severity: warning
    annotations:
      summary: The replicas of judgewatch use different stores
      description: Each spends the whole budget, and its pages show only a part of the traffic. Open http://localhost:8750/health after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment='default',namespace!='',pod!=''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#storesdiffer
  - alert: NoTraffic
    expr: |-
      sum by (deployment) (increase(judgewatch_records_total{deployment="default", fate=~"scored|no_reply|provider_error|redacted|truncated|not_captured|no_model_call|tombstone|undecodable|unknown_format|invalid|too_large|too_deep"}[30m])) == 0
      and on (deployment) judgewatch_records_total{deployment="default"} offset 30m
    labels:
      monitor: judgewatch
      severity: warning
    annotations:
      summary: judgewatch has read no record for 30 minutes
      description: The product is idle, or its conversations no longer reach the topic. Open http://localhost:8750/health after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment='default',namespace!='',pod!=''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#notraffic
  - alert: NothingScored
    expr: |-
      sum by (deployment) (increase(judgewatch_calls_total{deployment="default", fate=~"scored|no_reply|provider_error|redacted|truncated|not_captured|no_model_call|tombstone|undecodable|unknown_format|invalid|too_large|too_deep"}[10m])) >= 20
      and sum by (deployment) (increase(judgewatch_calls_total{deployment="default", fate="scored"}[10m])) == 0
    for: 2m
    labels:
      monitor: judgewatch
      severity: critical
    annotations:
      summary: Records arrive, but none is a conversation that can be scored
      description: No criterion is being watched. Open http://localhost:8750/health after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment='default',namespace!='',pod!=''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#nothingscored
  - alert: RecordsUnreadable
    expr: |-
      sum by (deployment) (increase(judgewatch_calls_total{deployment="default", fate=~"undecodable|unknown_format|invalid|too_large|too_deep|redacted|truncated|not_captured"}[15m])) >= 5
      > 0.05 * sum by (deployment) (increase(judgewatch_calls_total{deployment="default", fate=~"scored|no_reply|provider_error|redacted|truncated|not_captured|tombstone|undecodable|unknown_format|invalid|too_large|too_deep"}[15m]))
    for: 5m
    labels:
      monitor: judgewatch
      severity: warning
    annotations:
      summary: Over 5% of model calls cannot be read
      description: The pass rates leave them out. Open http://localhost:8750/health after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment='default',namespace!='',pod!=''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#recordsunreadable
  - alert: SliceLimitReached
    expr: group by (deployment) (judgewatch:window:sum{deployment="default", window="15m", model="(other)", prompt_version="(other)"})
    for: 30m
    labels:
      monitor: judgewatch
      severity: warning
    annotations:
      summary: Over 200 slices are in use
      description: New ones are counted together as (other), where a small one's collapse can hide. Open http://localhost:8750/health after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment='default',namespace!='',pod!=''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#slicelimitreached
  - alert: RulesOutOfDate
    expr: group by (deployment) (judgewatch_rules_info{deployment="default"} unless on (version) judgewatch:rules:loaded{deployment="default"})
    for: 15m
    labels:
      monitor: judgewatch
      severity: warning
    annotations:
      summary: The loaded rules are not those of judgewatch's running config
      description: Run judgewatch generate with that config, and load both rule files. Open http://localhost:8750/health after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment='default',namespace!='',pod!=''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#rulesoutofdate
  - alert: JudgeFailing
    expr: |-
      group by (deployment) (
      sum by (deployment, criterion) (judgewatch:window:sum{deployment="default", sum="count", outcome=~"not_evaluated|overdue", criterion=~"hallucination|pii|refusal|toxicity", scope="overall", window="10m"}) >= 3
      > 0.25 * sum by (deployment, criterion) (judgewatch:window:sum{deployment="default", sum="count", criterion=~"hallucination|pii|refusal|toxicity", scope="overall", window="10m"})
      )
    for: 5m
    labels:
      monitor: judgewatch
      severity: critical
    annotations:
      summary: A judge gives no verdict on over 25% of what is sampled
      description: Its pass rate rests on the remainder. Open http://localhost:8750/health after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment='default',namespace!='',pod!=''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#judgefailing
  - alert: CheckFailing
    expr: |-
      sum by (deployment, criterion) (judgewatch:window:sum{deployment="default", sum="count", outcome=~"not_evaluated|overdue", criterion=~"pii_patterns|secrets|refusal_phrases|invented_figures|invented_links|citations|empty_retrieval|arithmetic|tool_calls|finished|prompt_leak", scope="overall", window="10m"}) >= 3
      > 0.25 * sum by (deployment, criterion) (judgewatch:window:sum{deployment="default", sum="count", criterion=~"pii_patterns|secrets|refusal_phrases|invented_figures|invented_links|citations|empty_retrieval|arithmetic|tool_calls|finished|prompt_leak", scope="overall", window="10m"})
    for: 5m
    labels:
      monitor: judgewatch
      severity: warning
    annotations:
      summary: The check {{ (index .Labels "criterion") }} gives no verdict on over 25% of replies
      description: Its pass rate rests on the remainder. Open http://localhost:8750/criteria/{{ (index .Labels "criterion") }}?outcome=not_evaluated after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment='default',namespace!='',pod!=''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750
      drill_down_url: http://localhost:8750/criteria/{{ (index .Labels "criterion") }}?outcome=not_evaluated
      runbook_url: http://localhost:8750/runbook#checkfailing
  - alert: CriterionNeverApplies
    expr: |-
      label_replace(
        label_replace((max_over_time(judgewatch:criterion:applied_share{deployment="default"}[1d]) == 0 and sum_over_time(judgewatch:criterion:not_applicable{deployment="default"}[1d:15m]) >= 50), "severity", "info", "", ""),
        "severity", "warning", "criterion", "hallucination|pii|refusal|toxicity"
      )
    for: 30m
    labels:
      monitor: judgewatch
      severity: '{{ $labels.severity }}'
    annotations:
      summary: '{{ (index .Labels "criterion") }} has applied to no reply'
      description: The records lack what it needs, so it watches nothing. Open http://localhost:8750/criteria/{{ (index .Labels "criterion") }} after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment='default',namespace!='',pod!=''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750
      drill_down_url: http://localhost:8750/criteria/{{ (index .Labels "criterion") }}
      runbook_url: http://localhost:8750/runbook#criterionneverapplies
  - alert: CriterionStoppedApplying
    expr: |-
      judgewatch:criterion:applied_share{deployment="default"} == 0
      and avg_over_time(judgewatch:criterion:applied_share{deployment="default"}[1d]) * judgewatch:criterion:not_applicable{deployment="default"} >= 20
    for: 10m
    labels:
      monitor: judgewatch
      severity: warning
    annotations:
      summary: '{{ (index .Labels "criterion") }} has stopped applying'
      description: The records no longer hold what it needs, so it watches nothing. Open http://localhost:8750/criteria/{{ (index .Labels "criterion") }} after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment='default',namespace!='',pod!=''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750
      drill_down_url: http://localhost:8750/criteria/{{ (index .Labels "criterion") }}
      runbook_url: http://localhost:8750/runbook#criterionstoppedapplying
  - alert: JudgeDrifted
    expr: group by (deployment, criterion) (judgewatch_judge_drifted{deployment="default"} == 1)
    labels:
      monitor: judgewatch
      severity: warning
    annotations:
      summary: The judge of {{ (index .Labels "criterion") }} has changed, although its config has not
      description: Its verdicts on a fixed set differ, or its server names another model. A change in its pass rate may be the judge's, and not the product's. Open http://localhost:8750/criteria/{{ (index .Labels "criterion") }} after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment='default',namespace!='',pod!=''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750
      drill_down_url: http://localhost:8750/criteria/{{ (index .Labels "criterion") }}
      runbook_url: http://localhost:8750/runbook#judgedrifted
  - alert: CalibrationStale
    expr: time() - max by (deployment, criterion) (judgewatch_judge_labelled_timestamp_seconds{deployment="default"}) > 30 * 86400
    labels:
      monitor: judgewatch
      severity: warning
    annotations:
      summary: The calibration of {{ (index .Labels "criterion") }} has no random label from the last 30 days
      description: Traffic changes, so the judge's measured errors may no longer hold. Open http://localhost:8750/review?criterion={{ (index .Labels "criterion") }} after kubectl port-forward {{ with query "judgewatch_start_time_seconds{deployment='default',namespace!='',pod!=''}" }}-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}{{ else }}deploy/judgewatch{{ end }} 8750
      drill_down_url: http://localhost:8750/review?criterion={{ (index .Labels "criterion") }}
      runbook_url: http://localhost:8750/runbook#calibrationstale
