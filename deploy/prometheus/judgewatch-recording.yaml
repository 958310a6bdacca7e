# Written by `judgewatch generate`. Change the config and run it again; edits here are lost.
groups:
- name: judgewatch-default-evidence
  interval: 15s
  rules:
  - record: judgewatch:rules:loaded
    expr: vector(0)
    labels:
      deployment: default
      version: bc97f5302eb8
  - record: judgewatch:window:seconds
    expr: vector(120)
    labels:
      deployment: default
      window: 2m
  - record: judgewatch:window:seconds
    expr: vector(300)
    labels:
      deployment: default
      window: 5m
  - record: judgewatch:window:seconds
    expr: vector(600)
    labels:
      deployment: default
      window: 10m
  - record: judgewatch:window:seconds
    expr: vector(900)
    labels:
      deployment: default
      window: 15m
  - record: judgewatch:window:seconds
    expr: vector(2700)
    labels:
      deployment: default
      window: 45m
  - record: judgewatch:window:seconds
    expr: vector(7200)
    labels:
      deployment: default
      window: 120m
  - record: judgewatch:window:seconds
    expr: vector(21600)
    labels:
      deployment: default
      window: 360m
  - record: judgewatch:objective:allowed
    expr: vector(0)
    labels:
      deployment: default
      criterion: secrets
  - record: judgewatch:limit:only_warns
    expr: vector(1)
    labels:
      deployment: default
      criterion: secrets
      against: objective
  - record: judgewatch:limit:only_warns
    expr: vector(1)
    labels:
      deployment: default
      criterion: secrets
      against: baseline
  - record: judgewatch:replica:watched
    expr: judgewatch_start_time_seconds{deployment="default"}
  - record: judgewatch:counter:seen
    expr: |-
      (judgewatch_verdicts_total{deployment="default", outcome=~"pass|fail|not_evaluated"} > 0)
      * ignoring (criterion, outcome, started, model, prompt_version) group_left (started)
        count_values without () ("started", judgewatch_start_time_seconds{deployment="default"})
      or ignoring (started) judgewatch_verdicts_total{deployment="default", outcome=~"pass|fail|not_evaluated"} > 0
    labels:
      sum: count
  - record: judgewatch:counter:seen
    expr: |-
      (judgewatch_verdict_weight_total{deployment="default", outcome=~"pass|fail|not_evaluated"} > 0)
      * ignoring (criterion, outcome, started, model, prompt_version) group_left (started)
        count_values without () ("started", judgewatch_start_time_seconds{deployment="default"})
      or ignoring (started) judgewatch_verdict_weight_total{deployment="default", outcome=~"pass|fail|not_evaluated"} > 0
    labels:
      sum: weight
  - record: judgewatch:counter:seen
    expr: |-
      (judgewatch_verdict_weight_squared_total{deployment="default", outcome=~"pass|fail|not_evaluated"} > 0)
      * ignoring (criterion, outcome, started, model, prompt_version) group_left (started)
        count_values without () ("started", judgewatch_start_time_seconds{deployment="default"})
      or ignoring (started) judgewatch_verdict_weight_squared_total{deployment="default", outcome=~"pass|fail|not_evaluated"} > 0
    labels:
      sum: weight_squared
  - record: judgewatch:counter:seen
    expr: |-
      (judgewatch_verdict_delay_seconds_total{deployment="default", outcome=~"pass|fail|not_evaluated"} > 0)
      * ignoring (criterion, outcome, started, model, prompt_version) group_left (started)
        count_values without () ("started", judgewatch_start_time_seconds{deployment="default"})
      or ignoring (started) judgewatch_verdict_delay_seconds_total{deployment="default", outcome=~"pass|fail|not_evaluated"} > 0
    labels:
      sum: delay
  - record: judgewatch:step:sum
    expr: |-
      sum by (deployment, criterion, outcome, sum, model, prompt_version) (
        judgewatch:counter:seen{deployment="default"} - last_over_time(judgewatch:counter:seen{deployment="default"}[5m] offset 1ms) >= 0
        or judgewatch:counter:seen{deployment="default"} unless on (job, instance) (
          time() - judgewatch_start_time_seconds{deployment="default"} > 300
          unless last_over_time(judgewatch:replica:watched{deployment="default"}[5m] offset 1ms)
        )
      ) > 0
    labels:
      scope: slice
  - record: judgewatch:overdue:sum
    expr: max by (deployment, criterion, model, prompt_version) (judgewatch_overdue{deployment="default"})
    labels:
      scope: slice
      outcome: overdue
      sum: count
  - record: judgewatch:overdue:sum
    expr: max by (deployment, criterion, model, prompt_version) (judgewatch_overdue_weight{deployment="default"})
    labels:
      scope: slice
      outcome: overdue
      sum: weight
  - record: judgewatch:overdue:sum
    expr: max by (deployment, criterion, model, prompt_version) (judgewatch_overdue_weight_squared{deployment="default"})
    labels:
      scope: slice
      outcome: overdue
      sum: weight_squared
  - record: judgewatch:window:sum
    expr: sum by (deployment, criterion, scope, model, prompt_version, outcome, sum) (sum_over_time(judgewatch:step:sum{deployment="default"}[1m59s]))
    labels:
      window: 2m
  - record: judgewatch:window:sum
    expr: sum by (deployment, criterion, scope, model, prompt_version, outcome, sum) (sum_over_time(judgewatch:step:sum{deployment="default"}[4m59s]))
    labels:
      window: 5m
  - record: judgewatch:window:sum
    expr: sum by (deployment, criterion, scope, model, prompt_version, outcome, sum) (sum_over_time(judgewatch:step:sum{deployment="default"}[9m59s])) or judgewatch:overdue:sum{deployment="default"}
    labels:
      window: 10m
  - record: judgewatch:window:sum
    expr: sum by (deployment, criterion, scope, model, prompt_version, outcome, sum) (sum_over_time(judgewatch:step:sum{deployment="default"}[14m59s])) or judgewatch:overdue:sum{deployment="default"}
    labels:
      window: 15m
  - record: judgewatch:window:sum
    expr: sum by (deployment, criterion, scope, model, prompt_version, outcome, sum) (sum_over_time(judgewatch:step:sum{deployment="default"}[44m59s])) or judgewatch:overdue:sum{deployment="default"}
    labels:
      window: 45m
  - record: judgewatch:window:sum
    expr: sum by (deployment, criterion, scope, model, prompt_version, outcome, sum) (sum_over_time(judgewatch:step:sum{deployment="default"}[119m59s])) or judgewatch:overdue:sum{deployment="default"}
    labels:
      window: 120m
  - record: judgewatch:window:sum
    expr: sum by (deployment, criterion, scope, model, prompt_version, outcome, sum) (sum_over_time(judgewatch:step:sum{deployment="default"}[359m59s])) or judgewatch:overdue:sum{deployment="default"}
    labels:
      window: 360m
  - record: judgewatch:window:sum
    expr: sum by (deployment, criterion, outcome, sum, window) (judgewatch:window:sum{deployment="default", scope="slice"})
    labels:
      scope: overall
  - record: judgewatch:window:failures
    expr: sum without (outcome) (judgewatch:window:sum{deployment="default", outcome="fail"})
    labels:
      reading: judged
  - record: judgewatch:window:weight
    expr: sum by (deployment, criterion, scope, model, prompt_version, window) (judgewatch:window:sum{deployment="default", sum="weight", outcome=~"pass|fail"})
    labels:
      reading: judged
  - record: judgewatch:window:failures
    expr: |-
      sum without (outcome) (judgewatch:window:sum{deployment="default", outcome=~"fail|not_evaluated|overdue"})
      and on (deployment, criterion, scope, model, prompt_version) judgewatch:window:sum{deployment="default", outcome=~"not_evaluated|overdue", window="360m"}
    labels:
      reading: worst
  - record: judgewatch:window:weight
    expr: |-
      sum by (deployment, criterion, scope, model, prompt_version, window) (judgewatch:window:sum{deployment="default", sum="weight", outcome=~"pass|fail|not_evaluated|overdue"})
      and on (deployment, criterion, scope, model, prompt_version) judgewatch:window:sum{deployment="default", outcome=~"not_evaluated|overdue", window="360m"}
    labels:
      reading: worst
  - record: judgewatch:criterion:not_applicable
    expr: sum by (deployment, criterion) (increase(judgewatch_verdicts_total{deployment="default", outcome="not_applicable"}[15m]))
  - record: judgewatch:criterion:applied_share
    expr: sum by (deployment, criterion) (judgewatch:window:sum{deployment="default", sum="count", scope="overall", window="15m"}) / (sum by (deployment, criterion) (judgewatch:window:sum{deployment="default", sum="count", scope="overall", window="15m"}) + judgewatch:criterion:not_applicable{deployment="default"}) or (judgewatch:criterion:not_applicable{deployment="default"} > 0) * 0
  - record: judgewatch:judge:current
    expr: |-
      group by (deployment, criterion, judge_version) (
        topk by (deployment, criterion) (1,
          label_replace(judgewatch_judge_info{deployment="default"}, "judge_version", "$1", "version", "(.+)")
          * ignoring (criterion, model, version, judge_version) group_left ()
            judgewatch_start_time_seconds{deployment="default"}
          or label_replace(judgewatch_judge_info{deployment="default"}, "judge_version", "$1", "version", "(.+)")
        )
        or on (deployment, criterion) judgewatch:judge:current{deployment="default"} offset 1ms
      )
  - record: judgewatch:limit:allowed
    expr: |-
      group without (window) (judgewatch:window:weight{deployment="default", window="360m"})
      * on (deployment, criterion) group_left () (judgewatch:objective:allowed{deployment="default"} > 0)
    labels:
      against: objective
  - record: judgewatch:limit:allowed
    expr: |-
      judgewatch:limit:allowed{deployment="default", against="baseline"} offset 1ms
        and (judgewatch:alert:since{deployment="default"} offset 1ms > time() - 43200)
      or ignoring (against) (group without (window) (judgewatch:window:weight{deployment="default", window="360m"}) unless on (deployment, criterion, scope, model, prompt_version) judgewatch:baseline:established{deployment="default"})
        * on (deployment, criterion, reading) group_left ()
          judgewatch:baseline:allowed{deployment="default", scope="overall"}
      or ignoring (against) judgewatch:baseline:allowed{deployment="default"} and group without (window) (judgewatch:window:weight{deployment="default", window="360m"})
    labels:
      against: baseline
  - record: judgewatch:step:calm
    expr: |-
      (sum_over_time(judgewatch:step:sum{deployment="default", sum=~"weight|weight_squared"}[1ms]) * on (deployment, criterion) group_left (judge_version) judgewatch:judge:current{deployment="default"} or ignoring (judge_version) sum_over_time(judgewatch:step:sum{deployment="default", sum=~"weight|weight_squared"}[1ms]))
      unless on (deployment, criterion, scope, model, prompt_version) (judgewatch:alert:since{deployment="default"} offset 1ms > time() - 43200)
      unless on (deployment, criterion) (judgewatch:alert:since{deployment="default", scope="overall"} offset 1ms > time() - 43200)
  - record: judgewatch:test:weight
    expr: |-
      judgewatch:window:weight{deployment="default"} and (
        judgewatch:window:failures{deployment="default", sum="weight"} / ignoring (sum) judgewatch:window:weight{deployment="default"}
        > on (deployment, criterion, scope, model, prompt_version, reading) group_left () judgewatch:limit:allowed{deployment="default", against="objective"}
      )
      or judgewatch:window:weight{deployment="default"} and on (deployment, criterion, scope, model, prompt_version, reading) judgewatch:alert:since{deployment="default", against="objective"} offset 1ms
    labels:
      against: objective
  - record: judgewatch:test:weight
    expr: |-
      judgewatch:window:weight{deployment="default"} and (
        judgewatch:window:failures{deployment="default", sum="weight"} / ignoring (sum) judgewatch:window:weight{deployment="default"}
        > on (deployment, criterion, scope, model, prompt_version, reading) group_left () judgewatch:limit:allowed{deployment="default", against="baseline"}
      )
      or judgewatch:window:weight{deployment="default"} and on (deployment, criterion, scope, model, prompt_version, reading) judgewatch:alert:since{deployment="default", against="baseline"} offset 1ms
    labels:
      against: baseline
  - record: judgewatch:test:allowed
    expr: (0 * judgewatch:test:weight{deployment="default"} + on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:limit:allowed{deployment="default"})
  - record: judgewatch:test:per_failure
    expr: |-
      (0 * judgewatch:test:weight{deployment="default"} + on (deployment, criterion, scope, model, prompt_version, reading, window) group_left () (
        judgewatch:window:failures{deployment="default", sum="weight_squared"} / ignoring (sum) judgewatch:window:failures{deployment="default", sum="weight"}
        > judgewatch:window:failures{deployment="default", sum="weight"} / ignoring (sum) judgewatch:window:failures{deployment="default", sum="count"}
        or judgewatch:window:failures{deployment="default", sum="weight"} / ignoring (sum) judgewatch:window:failures{deployment="default", sum="count"}
        or judgewatch:window:failures{deployment="default", sum="weight_squared"} / ignoring (sum) judgewatch:window:failures{deployment="default", sum="weight"}
      ))
      or (0 * judgewatch:test:weight{deployment="default"} + on (deployment, criterion, scope, model, prompt_version, window) group_left () (judgewatch:window:sum{deployment="default", outcome="pass", sum="weight_squared"} / ignoring (sum) judgewatch:window:sum{deployment="default", outcome="pass", sum="weight"}))
  - record: judgewatch:test:per_pass
    expr: |-
      (0 * judgewatch:test:weight{deployment="default"} + on (deployment, criterion, scope, model, prompt_version, window) group_left () (judgewatch:window:sum{deployment="default", outcome="pass", sum="weight_squared"} / ignoring (sum) judgewatch:window:sum{deployment="default", outcome="pass", sum="weight"}))
      or judgewatch:test:per_failure{deployment="default"}
  - record: judgewatch:test:total
    expr: judgewatch:test:weight{deployment="default"} + judgewatch:test:per_pass{deployment="default"}
  - record: judgewatch:test:rate
    expr: |-
      clamp_min(
        ((0 * judgewatch:test:weight{deployment="default"} + on (deployment, criterion, scope, model, prompt_version, reading, window) group_left () judgewatch:window:failures{deployment="default", sum="weight"}) or 0 * judgewatch:test:weight{deployment="default"})
        / judgewatch:test:total{deployment="default"},
        1e-12
      )
  - record: judgewatch:test:evidence
    expr: |-
      judgewatch:test:total{deployment="default"}
      / ((1 - judgewatch:test:allowed{deployment="default"}) * judgewatch:test:per_failure{deployment="default"}
        + judgewatch:test:allowed{deployment="default"} * judgewatch:test:per_pass{deployment="default"})
      * (judgewatch:test:rate{deployment="default"} * ln(judgewatch:test:rate{deployment="default"} / judgewatch:test:allowed{deployment="default"})
        + (1 - judgewatch:test:rate{deployment="default"}) * ln((1 - judgewatch:test:rate{deployment="default"}) / (1 - judgewatch:test:allowed{deployment="default"})))
      and judgewatch:test:rate{deployment="default", window=~"2m|5m|15m|45m|120m|360m"} > judgewatch:test:allowed{deployment="default"}
      unless (
        time() + 0.5 - (0 * judgewatch:test:weight{deployment="default"} + on (deployment, window) group_left () judgewatch:window:seconds{deployment="default"})
        < on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () max by (deployment, criterion, scope, model, prompt_version, reading, against) (max_over_time(judgewatch:alert:resolved{deployment="default"}[360m]))
      )
      or Inf * label_replace(group by (deployment, criterion, scope, model, prompt_version, reading, window) (
        judgewatch:window:failures{deployment="default", sum="count", window="10m"}
        or label_replace(label_replace(label_replace(judgewatch_last_failure_timestamp_seconds{deployment="default"} > time() - 600, "scope", "slice", "", ""), "reading", "judged", "", ""), "window", "10m", "", "")
      )
      and on (deployment, criterion) judgewatch:objective:allowed{deployment="default"} == 0, "against", "objective", "", "")
  - record: judgewatch:test:strongest
    expr: topk by (deployment, criterion, scope, model, prompt_version, reading, against) (1, judgewatch:test:evidence{deployment="default"})
  - record: judgewatch:test:halfway
    expr: |-
      ((0 * judgewatch:test:weight{deployment="default"} + on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () (judgewatch:test:rate{deployment="default"} and judgewatch:test:strongest{deployment="default"}))
      + judgewatch:test:allowed{deployment="default"}) / 2
  - record: judgewatch:test:recovered
    expr: |-
      judgewatch:test:total{deployment="default"}
      / ((1 - judgewatch:test:halfway{deployment="default"}) * judgewatch:test:per_failure{deployment="default"}
        + judgewatch:test:halfway{deployment="default"} * judgewatch:test:per_pass{deployment="default"})
      * (judgewatch:test:rate{deployment="default"} * ln(judgewatch:test:rate{deployment="default"} / judgewatch:test:halfway{deployment="default"})
        + (1 - judgewatch:test:rate{deployment="default"}) * ln((1 - judgewatch:test:rate{deployment="default"}) / (1 - judgewatch:test:halfway{deployment="default"}))) > 3.5
      and judgewatch:test:rate{deployment="default", window=~"10m|15m|45m"} <= judgewatch:test:allowed{deployment="default"}
      unless (
        time() + 0.5 - (0 * judgewatch:test:weight{deployment="default"} + on (deployment, window) group_left () judgewatch:window:seconds{deployment="default"})
        < on (deployment, criterion, scope, model, prompt_version, reading, against) group_left () judgewatch:alert:since{deployment="default"} offset 1ms
      )
  - record: judgewatch:alert:over
    expr: |-
      judgewatch:alert:since{deployment="default"} offset 1ms unless on (deployment, criterion, scope, model, prompt_version, reading, against) judgewatch:test:evidence{deployment="default"}
      or judgewatch:alert:since{deployment="default"} offset 1ms and on (deployment, criterion, scope, model, prompt_version, reading, against) judgewatch:test:recovered{deployment="default"}
      or judgewatch:alert:since{deployment="default"} offset 1ms and on (deployment, criterion, scope, model, prompt_version) (
        sum by (deployment, criterion, scope, model, prompt_version) (judgewatch:window:sum{deployment="default", sum="count", window="15m"}) >= 5
        unless on (deployment, criterion, scope, model, prompt_version) judgewatch:window:sum{deployment="default", window="10m"}
        and on (deployment, criterion) judgewatch:window:sum{deployment="default", window="10m", scope="overall"}
      )
      or judgewatch:alert:since{deployment="default"} offset 1ms and on (deployment, criterion, scope, model, prompt_version) (
        sum by (deployment, criterion, scope, model, prompt_version) (judgewatch:window:sum{deployment="default", sum="count", window="120m"}) >= 5
        unless on (deployment, criterion, scope, model, prompt_version) judgewatch:window:sum{deployment="default", window="45m"}
        and on (deployment, criterion) judgewatch:window:sum{deployment="default", window="45m", scope="overall"}
      )
  - record: judgewatch:alert:resolved
    expr: |-
      time() * group by (deployment, criterion, scope, model, prompt_version, reading, against) (
        judgewatch:alert:over{deployment="default"}
        or (judgewatch:alert:since{deployment="default"} offset 1ms - on (deployment, criterion, reading, against) group_left min by (deployment, criterion, reading, against) (judgewatch:alert:since{deployment="default"} offset 1ms) > 20 <= 3600)
          unless on (deployment, criterion, reading, against) (judgewatch:alert:since{deployment="default"} offset 1ms unless (judgewatch:alert:since{deployment="default"} offset 1ms - on (deployment, criterion, reading, against) group_left min by (deployment, criterion, reading, against) (judgewatch:alert:since{deployment="default"} offset 1ms) > 20 <= 3600) unless judgewatch:alert:over{deployment="default"})
          unless on (deployment, criterion, scope, model, prompt_version, reading, against) judgewatch:test:evidence{deployment="default", window="5m"} > 2
        or label_replace(judgewatch:alert:since{deployment="default", reading="judged"} offset 1ms, "reading", "worst", "", "")
        or judgewatch:limit:allowed{deployment="default", against="baseline"}
          and on (deployment, criterion) (judgewatch:judge:current{deployment="default"} offset 1ms unless judgewatch:judge:current{deployment="default"})
      )
  - record: judgewatch:alert:since
    expr: |-
      (min by (deployment, criterion, scope, model, prompt_version, reading, against) (judgewatch:alert:since{deployment="default"} offset 1ms)
        or time() * group by (deployment, criterion, scope, model, prompt_version, reading, against) (judgewatch:test:evidence{deployment="default"} > 11))
      unless judgewatch:alert:resolved{deployment="default"} == time()
  - record: judgewatch:alert:window
    expr: group by (deployment, criterion, scope, model, prompt_version, reading, against, window) (judgewatch:test:strongest{deployment="default"}) and on (deployment, criterion, scope, model, prompt_version, reading, against) judgewatch:alert:since{deployment="default"}
  - record: judgewatch:alert:fact
    expr: (sum without (window) (judgewatch:alert:window{deployment="default"} * on (deployment, window) group_left () judgewatch:window:seconds{deployment="default"}) or 0 * judgewatch:alert:since{deployment="default"}) / 60
    labels:
      fact: minutes
  - record: judgewatch:alert:fact
    expr: (sum without (window) (judgewatch:alert:window{deployment="default"} * on (deployment, criterion, scope, model, prompt_version, window) group_left () sum by (deployment, criterion, scope, model, prompt_version, window) (judgewatch:window:sum{deployment="default", sum="count", outcome="fail"})) or 0 * judgewatch:alert:since{deployment="default"})
    labels:
      fact: failures
  - record: judgewatch:alert:fact
    expr: (sum without (window) (judgewatch:alert:window{deployment="default"} * on (deployment, criterion, scope, model, prompt_version, window) group_left () sum by (deployment, criterion, scope, model, prompt_version, window) (judgewatch:window:sum{deployment="default", sum="count", outcome=~"pass|fail"})) or 0 * judgewatch:alert:since{deployment="default"})
    labels:
      fact: verdicts
  - record: judgewatch:alert:fact
    expr: (sum without (window) (judgewatch:alert:window{deployment="default"} * on (deployment, criterion, scope, model, prompt_version, window) group_left () sum by (deployment, criterion, scope, model, prompt_version, window) (judgewatch:window:sum{deployment="default", sum="count", outcome=~"not_evaluated|overdue"})) or 0 * judgewatch:alert:since{deployment="default"})
    labels:
      fact: unknown
  - record: judgewatch:alert:fact
    expr: |-
      100 * (sum without (window) (judgewatch:alert:window{deployment="default"} * on (deployment, criterion, scope, model, prompt_version, window) group_left () sum by (deployment, criterion, scope, model, prompt_version, window) (judgewatch:window:sum{deployment="default", sum="weight", outcome="pass"})) or 0 * judgewatch:alert:since{deployment="default"})
      / clamp_min((sum without (window) (judgewatch:alert:window{deployment="default"} * on (deployment, criterion, scope, model, prompt_version, window) group_left () sum by (deployment, criterion, scope, model, prompt_version, window) (judgewatch:window:sum{deployment="default", sum="weight", outcome=~"pass|fail"})) or 0 * judgewatch:alert:since{deployment="default"}), 1)
    labels:
      fact: percent
  - record: judgewatch:alert:fact
    expr: 100 * (1 - (judgewatch:limit:allowed{deployment="default"} and judgewatch:alert:since{deployment="default"} or 0 * judgewatch:alert:since{deployment="default"}))
    labels:
      fact: limit
  - record: judgewatch:alert:fact
    expr: |-
      (sum without (window) (judgewatch:alert:window{deployment="default"} * on (deployment, criterion, scope, model, prompt_version, window) group_left () sum by (deployment, criterion, scope, model, prompt_version, window) (judgewatch:window:sum{deployment="default", sum="delay", outcome=~"fail|not_evaluated"})) or 0 * judgewatch:alert:since{deployment="default"})
      / clamp_min((sum without (window) (judgewatch:alert:window{deployment="default"} * on (deployment, criterion, scope, model, prompt_version, window) group_left () sum by (deployment, criterion, scope, model, prompt_version, window) (judgewatch:window:sum{deployment="default", sum="count", outcome=~"fail|not_evaluated"})) or 0 * judgewatch:alert:since{deployment="default"}), 1) / 60
    labels:
      fact: minutes_behind
  - record: judgewatch:alert:fact
    expr: time() - 60 * sum without (fact) (judgewatch:alert:fact{deployment="default", fact="minutes_behind"})
    labels:
      fact: event_time
  - record: judgewatch:alert:ranked
    expr: |-
      group without () (
        label_replace((judgewatch:alert:since{deployment="default"} - on (deployment, criterion, reading, against) group_left min by (deployment, criterion, reading, against) (judgewatch:alert:since{deployment="default"}) > 20 <= 3600), "follows", "true", "", "")
        or ignoring (follows) judgewatch:alert:since{deployment="default"}
      )
      unless ignoring (follows) label_replace(judgewatch:alert:since{deployment="default", reading="judged"}, "reading", "worst", "", "")
  - record: judgewatch:alert:firing
    expr: judgewatch:alert:ranked{deployment="default"} and on (deployment, criterion, against) judgewatch:limit:only_warns{deployment="default"}
    labels:
      severity: warning
  - record: judgewatch:alert:firing
    expr: judgewatch:alert:ranked{deployment="default"} unless on (deployment, criterion, against) judgewatch:limit:only_warns{deployment="default"}
    labels:
      severity: critical
- name: judgewatch-default-baseline
  interval: 120s
  rules:
  - record: judgewatch:baseline:growing
    expr: |-
      group by (deployment, criterion, scope, model, prompt_version) (judgewatch:window:sum{deployment="default", sum="count", window="45m"})
      unless on (deployment, criterion, scope, model, prompt_version) (judgewatch:alert:since{deployment="default"} offset 1ms > time() - 43200)
      unless on (deployment, criterion) (judgewatch:alert:since{deployment="default", scope="overall"} offset 1ms > time() - 43200)
  - record: judgewatch:baseline:clock
    expr: vector(1)
    labels:
      deployment: default
  - record: judgewatch:baseline:established
    expr: |-
      count_over_time(judgewatch:baseline:growing{deployment="default"}[1439m59s]) and judgewatch:baseline:established{deployment="default"} offset 1ms
      or count_over_time(judgewatch:baseline:growing{deployment="default"}[1439m59s]) >= on (deployment) group_left ()
        count_over_time(judgewatch:baseline:clock{deployment="default"}[359m59s])
      or count_over_time(judgewatch:baseline:growing{deployment="default"}[1439m59s]) >= on (deployment, criterion) group_left ()
        count_over_time(judgewatch:baseline:growing{deployment="default", scope="overall"}[1439m59s] offset 5m)
  - record: judgewatch:baseline:sum
    expr: |-
      sum by (deployment, criterion, scope, model, prompt_version, outcome, sum) (
        sum_over_time(judgewatch:step:calm{deployment="default"}[1439m59s] offset 10m)
        unless on (deployment, criterion, judge_version) (
          group by (deployment, criterion, judge_version) (last_over_time(judgewatch:judge:current{deployment="default"}[2d]))
          unless judgewatch:judge:current{deployment="default"}
        )
      )
  - record: judgewatch:baseline:sum
    expr: sum by (deployment, criterion, outcome, sum) (judgewatch:baseline:sum{deployment="default", scope="slice"})
    labels:
      scope: overall
  - record: judgewatch:baseline:rate
    expr: |-
      1 - (sum by (deployment, criterion, scope, model, prompt_version) (judgewatch:baseline:sum{deployment="default", sum="weight", outcome="pass"}) or 0 * sum by (deployment, criterion, scope, model, prompt_version) (judgewatch:baseline:sum{deployment="default", sum="weight", outcome=~"pass|fail"}))
      / (sum by (deployment, criterion, scope, model, prompt_version) (judgewatch:baseline:sum{deployment="default", sum="weight", outcome=~"pass|fail"})
        + 3 * (sum by (deployment, criterion, scope, model, prompt_version) (judgewatch:baseline:sum{deployment="default", sum="weight_squared", outcome=~"pass|fail"}) + 1) / sum by (deployment, criterion, scope, model, prompt_version) (judgewatch:baseline:sum{deployment="default", sum="weight", outcome=~"pass|fail"}))
    labels:
      reading: judged
  - record: judgewatch:baseline:rate
    expr: |-
      1 - (sum by (deployment, criterion, scope, model, prompt_version) (judgewatch:baseline:sum{deployment="default", sum="weight", outcome="pass"}) or 0 * sum by (deployment, criterion, scope, model, prompt_version) (judgewatch:baseline:sum{deployment="default", sum="weight", outcome=~"pass|fail|not_evaluated|overdue"}))
      / (sum by (deployment, criterion, scope, model, prompt_version) (judgewatch:baseline:sum{deployment="default", sum="weight", outcome=~"pass|fail|not_evaluated|overdue"})
        + 3 * (sum by (deployment, criterion, scope, model, prompt_version) (judgewatch:baseline:sum{deployment="default", sum="weight_squared", outcome=~"pass|fail|not_evaluated|overdue"}) + 1) / sum by (deployment, criterion, scope, model, prompt_version) (judgewatch:baseline:sum{deployment="default", sum="weight", outcome=~"pass|fail|not_evaluated|overdue"}))
    labels:
      reading: worst
  - record: judgewatch:baseline:allowed
    expr: |-
      (judgewatch:baseline:rate{deployment="default"} + clamp_min(judgewatch:baseline:rate{deployment="default"} * 1, 0.005)
        < 1 - (1 - judgewatch:baseline:rate{deployment="default"}) / 2
        or 1 - (1 - judgewatch:baseline:rate{deployment="default"}) / 2)
      and on (deployment, criterion) count_over_time(judgewatch:baseline:growing{deployment="default", scope="overall"}[1439m59s] offset 20m)
