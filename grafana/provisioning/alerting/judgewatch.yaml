# Written by `judgewatch generate`. Change the config and run it again; edits here are lost.
apiVersion: 1
groups:
- orgId: 1
  name: judgewatch
  folder: judgewatch default
  interval: 20s
  rules:
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="judged", against="objective"})
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="judged", against="objective"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="percent"}
          or on () vector(0)
        instant: true
        range: false
        refId: percent
      refId: percent
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="judged", against="objective"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="limit"}
          or on () vector(0)
        instant: true
        range: false
        refId: limit
      refId: limit
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="judged", against="objective"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="failures"}
          or on () vector(0)
        instant: true
        range: false
        refId: failures
      refId: failures
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="judged", against="objective"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="verdicts"}
          or on () vector(0)
        instant: true
        range: false
        refId: verdicts
      refId: verdicts
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="judged", against="objective"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="unknown"}
          or on () vector(0)
        instant: true
        range: false
        refId: unknown
      refId: unknown
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="judged", against="objective"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="minutes"}
          or on () vector(0)
        instant: true
        range: false
        refId: minutes
      refId: minutes
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="judged", against="objective"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="minutes_behind"}
          or on () vector(0)
        instant: true
        range: false
        refId: minutes_behind
      refId: minutes_behind
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="judged", against="objective"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="event_time"}
          or on () vector(0)
        instant: true
        range: false
        refId: event_time
      refId: event_time
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 0m
    noDataState: NoData
    title: CriterionCollapsed
    annotations:
      summary: '{{ (index .Labels "criterion") }} is at {{ with .Values.percent }}{{ printf "%.1f" .Value }}{{ end }}% {{ if eq (index .Labels "scope") "slice" }}for model={{ printf "%q" (index .Labels "model") }}, prompt_version={{ printf "%q" (index .Labels "prompt_version") }}{{ else }}overall{{ end }}, below its objective of {{ with .Values.limit }}{{ printf "%.4g" .Value }}{{ end }}%'
      description: '{{ with .Values.failures }}{{ printf "%.0f" .Value }}{{ end }} of {{ with .Values.verdicts }}{{ printf "%.0f" .Value }}{{ end }} verdicts failed in the last {{ with .Values.minutes }}{{ printf "%.0f" .Value }}{{ end }} minutes.{{ with .Values.minutes_behind }}{{ if gt .Value 3.0 }} These replies are about {{ printf "%.0f" .Value }} minutes old: judgewatch is behind.{{ end }}{{ end }} Open http://localhost:8750/criteria/{{ (index .Labels "criterion") }}?at={{ with .Values.event_time }}{{ printf "%.0f" .Value }}{{ end }}{{ if eq (index .Labels "scope") "slice" }}&slice.model={{ urlquery (index .Labels "model") }}&slice.prompt_version={{ urlquery (index .Labels "prompt_version") }}{{ else }}{{ end }} after kubectl port-forward deploy/judgewatch 8750'
      drill_down_url: http://localhost:8750/criteria/{{ (index .Labels "criterion") }}?at={{ with .Values.event_time }}{{ printf "%.0f" .Value }}{{ end }}{{ if eq (index .Labels "scope") "slice" }}&slice.model={{ urlquery (index .Labels "model") }}&slice.prompt_version={{ urlquery (index .Labels "prompt_version") }}{{ else }}{{ end }}
      runbook_url: http://localhost:8750/runbook#criterioncollapsed
    labels:
      monitor: judgewatch
    uid: judgewatch-510cd3ada4b991db
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="judged", against="baseline"})
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="judged", against="baseline"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="percent"}
          or on () vector(0)
        instant: true
        range: false
        refId: percent
      refId: percent
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="judged", against="baseline"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="limit"}
          or on () vector(0)
        instant: true
        range: false
        refId: limit
      refId: limit
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="judged", against="baseline"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="failures"}
          or on () vector(0)
        instant: true
        range: false
        refId: failures
      refId: failures
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="judged", against="baseline"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="verdicts"}
          or on () vector(0)
        instant: true
        range: false
        refId: verdicts
      refId: verdicts
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="judged", against="baseline"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="unknown"}
          or on () vector(0)
        instant: true
        range: false
        refId: unknown
      refId: unknown
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="judged", against="baseline"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="minutes"}
          or on () vector(0)
        instant: true
        range: false
        refId: minutes
      refId: minutes
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="judged", against="baseline"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="minutes_behind"}
          or on () vector(0)
        instant: true
        range: false
        refId: minutes_behind
      refId: minutes_behind
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="judged", against="baseline"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="event_time"}
          or on () vector(0)
        instant: true
        range: false
        refId: event_time
      refId: event_time
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 0m
    noDataState: NoData
    title: CriterionDropped
    annotations:
      summary: '{{ (index .Labels "criterion") }} has dropped to {{ with .Values.percent }}{{ printf "%.1f" .Value }}{{ end }}% {{ if eq (index .Labels "scope") "slice" }}for model={{ printf "%q" (index .Labels "model") }}, prompt_version={{ printf "%q" (index .Labels "prompt_version") }}{{ else }}overall{{ end }}, where its baseline allows {{ with .Values.limit }}{{ printf "%.4g" .Value }}{{ end }}%'
      description: '{{ with .Values.failures }}{{ printf "%.0f" .Value }}{{ end }} of {{ with .Values.verdicts }}{{ printf "%.0f" .Value }}{{ end }} verdicts failed in the last {{ with .Values.minutes }}{{ printf "%.0f" .Value }}{{ end }} minutes.{{ with .Values.minutes_behind }}{{ if gt .Value 3.0 }} These replies are about {{ printf "%.0f" .Value }} minutes old: judgewatch is behind.{{ end }}{{ end }} Open http://localhost:8750/criteria/{{ (index .Labels "criterion") }}?at={{ with .Values.event_time }}{{ printf "%.0f" .Value }}{{ end }}{{ if eq (index .Labels "scope") "slice" }}&slice.model={{ urlquery (index .Labels "model") }}&slice.prompt_version={{ urlquery (index .Labels "prompt_version") }}{{ else }}{{ end }} after kubectl port-forward deploy/judgewatch 8750'
      drill_down_url: http://localhost:8750/criteria/{{ (index .Labels "criterion") }}?at={{ with .Values.event_time }}{{ printf "%.0f" .Value }}{{ end }}{{ if eq (index .Labels "scope") "slice" }}&slice.model={{ urlquery (index .Labels "model") }}&slice.prompt_version={{ urlquery (index .Labels "prompt_version") }}{{ else }}{{ end }}
      runbook_url: http://localhost:8750/runbook#criteriondropped
    labels:
      monitor: judgewatch
    uid: judgewatch-9b7c96187884dbb6
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="worst"})
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="worst"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="percent"}
          or on () vector(0)
        instant: true
        range: false
        refId: percent
      refId: percent
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="worst"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="limit"}
          or on () vector(0)
        instant: true
        range: false
        refId: limit
      refId: limit
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="worst"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="failures"}
          or on () vector(0)
        instant: true
        range: false
        refId: failures
      refId: failures
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="worst"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="verdicts"}
          or on () vector(0)
        instant: true
        range: false
        refId: verdicts
      refId: verdicts
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="worst"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="unknown"}
          or on () vector(0)
        instant: true
        range: false
        refId: unknown
      refId: unknown
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="worst"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="minutes"}
          or on () vector(0)
        instant: true
        range: false
        refId: minutes
      refId: minutes
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="worst"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="minutes_behind"}
          or on () vector(0)
        instant: true
        range: false
        refId: minutes_behind
      refId: minutes_behind
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:alert:firing{deployment="default", reading="worst"}) * on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:fact{deployment="default", fact="event_time"}
          or on () vector(0)
        instant: true
        range: false
        refId: event_time
      refId: event_time
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 0m
    noDataState: NoData
    title: CriterionUnverified
    annotations:
      summary: '{{ (index .Labels "criterion") }} cannot be verified {{ if eq (index .Labels "scope") "slice" }}for model={{ printf "%q" (index .Labels "model") }}, prompt_version={{ printf "%q" (index .Labels "prompt_version") }}{{ else }}overall{{ end }}: it may be below the {{ with .Values.limit }}{{ printf "%.4g" .Value }}{{ end }}% of its {{ (index .Labels "against") }}'
      description: '{{ with .Values.unknown }}{{ printf "%.0f" .Value }}{{ end }} replies were not evaluated or are overdue, and {{ with .Values.failures }}{{ printf "%.0f" .Value }}{{ end }} of {{ with .Values.verdicts }}{{ printf "%.0f" .Value }}{{ end }} verdicts failed in the last {{ with .Values.minutes }}{{ printf "%.0f" .Value }}{{ end }} minutes.{{ with .Values.minutes_behind }}{{ if gt .Value 3.0 }} These replies are about {{ printf "%.0f" .Value }} minutes old: judgewatch is behind.{{ end }}{{ end }} Open http://localhost:8750/criteria/{{ (index .Labels "criterion") }}?at={{ with .Values.event_time }}{{ printf "%.0f" .Value }}{{ end }}{{ if eq (index .Labels "scope") "slice" }}&slice.model={{ urlquery (index .Labels "model") }}&slice.prompt_version={{ urlquery (index .Labels "prompt_version") }}{{ else }}{{ end }}&outcome=not_evaluated after kubectl port-forward deploy/judgewatch 8750'
      drill_down_url: http://localhost:8750/criteria/{{ (index .Labels "criterion") }}?at={{ with .Values.event_time }}{{ printf "%.0f" .Value }}{{ end }}{{ if eq (index .Labels "scope") "slice" }}&slice.model={{ urlquery (index .Labels "model") }}&slice.prompt_version={{ urlquery (index .Labels "prompt_version") }}{{ else }}{{ end }}&outcome=not_evaluated
      runbook_url: http://localhost:8750/runbook#criterionunverified
    labels:
      monitor: judgewatch
    uid: judgewatch-965583707195fbb9
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (absent(judgewatch_records_total{deployment="default"}))
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 3m
    noDataState: NoData
    title: MonitorAbsent
    annotations:
      summary: judgewatch is not being scraped, so nothing is watched
      description: See whether it is running, and why Prometheus's target is down. Open http://localhost:8750/health after kubectl port-forward deploy/judgewatch 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#monitorabsent
    labels:
      monitor: judgewatch
      severity: critical
    uid: judgewatch-81b488b8210d6573
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (group by (deployment) (judgewatch_dependency_up{deployment="default"} == 0 or judgewatch_healthy{deployment="default"} == 0))
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 5m
    noDataState: NoData
    title: MonitorStalled
    annotations:
      summary: judgewatch is running, but a replica cannot count conversations
      description: It cannot use Kafka or its store, or a loop is stuck. /readyz says which. Open http://localhost:8750/health after kubectl port-forward deploy/judgewatch 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#monitorstalled
    labels:
      monitor: judgewatch
      severity: critical
    uid: judgewatch-d243f06af9af9ded
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (sum by (deployment) (judgewatch_lag_records{deployment="default"})
          > sum by (deployment) (increase(judgewatch_records_total{deployment="default", fate=~"scored|own_traffic|no_reply|provider_error|redacted|truncated|not_captured|no_model_call|tombstone|undecodable|unknown_format|invalid|too_large|too_deep"}[5m])) * 1)
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 5m
    noDataState: NoData
    title: MonitorLagging
    annotations:
      summary: judgewatch is over 5 minutes of work behind its topic
      description: Its rates describe older traffic, so a collapse would page late. Open http://localhost:8750/health after kubectl port-forward deploy/judgewatch 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#monitorlagging
    labels:
      monitor: judgewatch
      severity: critical
    uid: judgewatch-9e5275c0316a322c
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (group by (deployment) (
            increase(judgewatch_offsets_lost_total{deployment="default"}[30m]) > 0
            or judgewatch_offsets_lost_total{deployment="default"} > 0 and time() - judgewatch_start_time_seconds{deployment="default"} < 1800
          ))
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 0m
    noDataState: NoData
    title: OffsetsLost
    annotations:
      summary: Kafka deleted records before judgewatch had read them
      description: They are in no pass rate. The log's offsets_lost lines say where and how many. Open http://localhost:8750/health after kubectl port-forward deploy/judgewatch 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#offsetslost
    labels:
      monitor: judgewatch
      severity: warning
    uid: judgewatch-c4d80655ecf50ae3
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (count by (deployment) (group by (deployment, store) (judgewatch_store_info{deployment="default"})) > 1)
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 15m
    noDataState: NoData
    title: StoresDiffer
    annotations:
      summary: The replicas of judgewatch use different stores
      description: Each spends the whole budget, and its pages show only a part of the traffic. Open http://localhost:8750/health after kubectl port-forward deploy/judgewatch 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#storesdiffer
    labels:
      monitor: judgewatch
      severity: warning
    uid: judgewatch-3be4d6c9d53cd452
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (sum by (deployment) (increase(judgewatch_records_total{deployment="default", fate=~"scored|no_reply|provider_error|redacted|truncated|not_captured|no_model_call|tombstone|undecodable|unknown_format|invalid|too_large|too_deep"}[30m])) == 0
          and on (deployment) judgewatch_records_total{deployment="default"} offset 30m)
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 0m
    noDataState: NoData
    title: NoTraffic
    annotations:
      summary: judgewatch has read no record for 30 minutes
      description: The product is idle, or its conversations no longer reach the topic. Open http://localhost:8750/health after kubectl port-forward deploy/judgewatch 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#notraffic
    labels:
      monitor: judgewatch
      severity: warning
    uid: judgewatch-8dd7729608b1fb34
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (sum by (deployment) (increase(judgewatch_calls_total{deployment="default", fate=~"scored|no_reply|provider_error|redacted|truncated|not_captured|no_model_call|tombstone|undecodable|unknown_format|invalid|too_large|too_deep"}[10m])) >= 20
          and sum by (deployment) (increase(judgewatch_calls_total{deployment="default", fate="scored"}[10m])) == 0)
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 2m
    noDataState: NoData
    title: NothingScored
    annotations:
      summary: Records arrive, but none is a conversation that can be scored
      description: No criterion is being watched. Open http://localhost:8750/health after kubectl port-forward deploy/judgewatch 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#nothingscored
    labels:
      monitor: judgewatch
      severity: critical
    uid: judgewatch-85823d2860c5b6e9
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (sum by (deployment) (increase(judgewatch_calls_total{deployment="default", fate=~"undecodable|unknown_format|invalid|too_large|too_deep|redacted|truncated|not_captured"}[15m])) >= 5
          > 0.05 * sum by (deployment) (increase(judgewatch_calls_total{deployment="default", fate=~"scored|no_reply|provider_error|redacted|truncated|not_captured|tombstone|undecodable|unknown_format|invalid|too_large|too_deep"}[15m])))
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 5m
    noDataState: NoData
    title: RecordsUnreadable
    annotations:
      summary: Over 5% of model calls cannot be read
      description: The pass rates leave them out. Open http://localhost:8750/health after kubectl port-forward deploy/judgewatch 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#recordsunreadable
    labels:
      monitor: judgewatch
      severity: warning
    uid: judgewatch-c831edb5c67f0fe0
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (group by (deployment) (judgewatch:window:sum{deployment="default", window="15m", model="(other)", prompt_version="(other)"}))
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 30m
    noDataState: NoData
    title: SliceLimitReached
    annotations:
      summary: Over 200 slices are in use
      description: New ones are counted together as (other), where a small one's collapse can hide. Open http://localhost:8750/health after kubectl port-forward deploy/judgewatch 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#slicelimitreached
    labels:
      monitor: judgewatch
      severity: warning
    uid: judgewatch-39b04bf26680dacb
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (group by (deployment) (judgewatch_rules_info{deployment="default"} unless on (version) judgewatch:rules:loaded{deployment="default"}))
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 15m
    noDataState: NoData
    title: RulesOutOfDate
    annotations:
      summary: The loaded rules are not those of judgewatch's running config
      description: Run judgewatch generate with that config, and load both rule files. Open http://localhost:8750/health after kubectl port-forward deploy/judgewatch 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#rulesoutofdate
    labels:
      monitor: judgewatch
      severity: warning
    uid: judgewatch-6291d4b40149a1b0
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (group by (deployment) (
          sum by (deployment, criterion) (judgewatch:window:sum{deployment="default", sum="count", outcome=~"not_evaluated|overdue", criterion=~"hallucination|pii|refusal|toxicity", scope="overall", window="10m"}) >= 3
          > 0.25 * sum by (deployment, criterion) (judgewatch:window:sum{deployment="default", sum="count", criterion=~"hallucination|pii|refusal|toxicity", scope="overall", window="10m"})
          ))
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 5m
    noDataState: NoData
    title: JudgeFailing
    annotations:
      summary: A judge gives no verdict on over 25% of what is sampled
      description: Its pass rate rests on the remainder. Open http://localhost:8750/health after kubectl port-forward deploy/judgewatch 8750
      drill_down_url: http://localhost:8750/health
      runbook_url: http://localhost:8750/runbook#judgefailing
    labels:
      monitor: judgewatch
      severity: critical
    uid: judgewatch-2ef326c4edcb324c
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (sum by (deployment, criterion) (judgewatch:window:sum{deployment="default", sum="count", outcome=~"not_evaluated|overdue", criterion=~"pii_patterns|secrets|refusal_phrases|invented_figures|invented_links|citations|empty_retrieval|arithmetic|tool_calls|finished|prompt_leak", scope="overall", window="10m"}) >= 3
          > 0.25 * sum by (deployment, criterion) (judgewatch:window:sum{deployment="default", sum="count", criterion=~"pii_patterns|secrets|refusal_phrases|invented_figures|invented_links|citations|empty_retrieval|arithmetic|tool_calls|finished|prompt_leak", scope="overall", window="10m"}))
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 5m
    noDataState: NoData
    title: CheckFailing
    annotations:
      summary: The check {{ (index .Labels "criterion") }} gives no verdict on over 25% of replies
      description: Its pass rate rests on the remainder. Open http://localhost:8750/criteria/{{ (index .Labels "criterion") }}?outcome=not_evaluated after kubectl port-forward deploy/judgewatch 8750
      drill_down_url: http://localhost:8750/criteria/{{ (index .Labels "criterion") }}?outcome=not_evaluated
      runbook_url: http://localhost:8750/runbook#checkfailing
    labels:
      monitor: judgewatch
      severity: warning
    uid: judgewatch-7bfe072438c64c9d
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (label_replace(
            label_replace((max_over_time(judgewatch:criterion:applied_share{deployment="default"}[1d]) == 0 and sum_over_time(judgewatch:criterion:not_applicable{deployment="default"}[1d:15m]) >= 50), "severity", "info", "", ""),
            "severity", "warning", "criterion", "hallucination|pii|refusal|toxicity"
          ))
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 30m
    noDataState: NoData
    title: CriterionNeverApplies
    annotations:
      summary: '{{ (index .Labels "criterion") }} has applied to no reply'
      description: The records lack what it needs, so it watches nothing. Open http://localhost:8750/criteria/{{ (index .Labels "criterion") }} after kubectl port-forward deploy/judgewatch 8750
      drill_down_url: http://localhost:8750/criteria/{{ (index .Labels "criterion") }}
      runbook_url: http://localhost:8750/runbook#criterionneverapplies
    labels:
      monitor: judgewatch
    uid: judgewatch-8274928eb0aaf443
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (judgewatch:criterion:applied_share{deployment="default"} == 0
          and avg_over_time(judgewatch:criterion:applied_share{deployment="default"}[1d]) * judgewatch:criterion:not_applicable{deployment="default"} >= 20)
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 10m
    noDataState: NoData
    title: CriterionStoppedApplying
    annotations:
      summary: '{{ (index .Labels "criterion") }} has stopped applying'
      description: The records no longer hold what it needs, so it watches nothing. Open http://localhost:8750/criteria/{{ (index .Labels "criterion") }} after kubectl port-forward deploy/judgewatch 8750
      drill_down_url: http://localhost:8750/criteria/{{ (index .Labels "criterion") }}
      runbook_url: http://localhost:8750/runbook#criterionstoppedapplying
    labels:
      monitor: judgewatch
      severity: warning
    uid: judgewatch-50e2e5c8e01f8773
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (group by (deployment, criterion) (judgewatch_judge_drifted{deployment="default"} == 1))
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 0m
    noDataState: NoData
    title: JudgeDrifted
    annotations:
      summary: The judge of {{ (index .Labels "criterion") }} has changed, although its config has not
      description: Its verdicts on a fixed set differ, or its server names another model. A change in its pass rate may be the judge's, and not the product's. Open http://localhost:8750/criteria/{{ (index .Labels "criterion") }} after kubectl port-forward deploy/judgewatch 8750
      drill_down_url: http://localhost:8750/criteria/{{ (index .Labels "criterion") }}
      runbook_url: http://localhost:8750/runbook#judgedrifted
    labels:
      monitor: judgewatch
      severity: warning
    uid: judgewatch-b899fec589b5b837
  - condition: condition
    data:
    - datasourceUid: judgewatch-prometheus
      model:
        expr: |-
          group without () (time() - max by (deployment, criterion) (judgewatch_judge_labelled_timestamp_seconds{deployment="default"}) > 30 * 86400)
          or on () vector(0)
        instant: true
        range: false
        refId: firing
      refId: firing
      relativeTimeRange:
        from: 600
        to: 0
    - datasourceUid: __expr__
      model:
        expression: $firing > 0
        type: math
        refId: condition
      refId: condition
    execErrState: Error
    for: 0m
    noDataState: NoData
    title: CalibrationStale
    annotations:
      summary: The calibration of {{ (index .Labels "criterion") }} has no random label from the last 30 days
      description: Traffic changes, so the judge's measured errors may no longer hold. Open http://localhost:8750/review?criterion={{ (index .Labels "criterion") }} after kubectl port-forward deploy/judgewatch 8750
      drill_down_url: http://localhost:8750/review?criterion={{ (index .Labels "criterion") }}
      runbook_url: http://localhost:8750/runbook#calibrationstale
    labels:
      monitor: judgewatch
      severity: warning
    uid: judgewatch-452878abc011e858
