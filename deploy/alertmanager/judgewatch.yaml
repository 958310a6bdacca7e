# Written by `judgewatch generate`. Change the config and run it again; edits here are lost.
route:
  receiver: judgewatch-pager
  routes:
  - matchers:
    - monitor="judgewatch"
    receiver: judgewatch-pager
    group_by:
    - deployment
    - alertname
    - criterion
    group_wait: 30s
    group_interval: 2m
    repeat_interval: 12h
    routes:
    - matchers:
      - severity="info"
      receiver: judgewatch-nobody
    - matchers:
      - severity="warning"
      receiver: judgewatch-warnings
      group_wait: 2m
    - matchers:
      - alertname="CriterionUnverified"
      group_by:
      - deployment
      - alertname
receivers:
- name: judgewatch-pager
- name: judgewatch-warnings
- name: judgewatch-nobody
inhibit_rules:
- source_matchers:
  - monitor="judgewatch"
  - alertname=~"Criterion.+"
  - follows=""
  target_matchers:
  - monitor="judgewatch"
  - follows="true"
  equal:
  - deployment
  - alertname
  - criterion
  - against
- source_matchers:
  - monitor="judgewatch"
  - alertname="CriterionCollapsed"
  target_matchers:
  - monitor="judgewatch"
  - alertname=~"CriterionDropped|CriterionUnverified"
  equal:
  - deployment
  - criterion
- source_matchers:
  - monitor="judgewatch"
  - alertname="CriterionDropped"
  target_matchers:
  - monitor="judgewatch"
  - alertname="CriterionUnverified"
  equal:
  - deployment
  - criterion
  - against
- source_matchers:
  - monitor="judgewatch"
  - alertname="CriterionUnverified"
  - severity="critical"
  target_matchers:
  - monitor="judgewatch"
  - alertname=~"CriterionUnverified|CheckFailing"
  - severity="warning"
  equal:
  - deployment
  - criterion
- source_matchers:
  - monitor="judgewatch"
  - alertname="CriterionUnverified"
  - severity="critical"
  target_matchers:
  - monitor="judgewatch"
  - alertname="JudgeFailing"
  equal:
  - deployment
- source_matchers:
  - monitor="judgewatch"
  - alertname=~"MonitorAbsent|MonitorStalled"
  target_matchers:
  - monitor="judgewatch"
  - alertname=~"MonitorLagging|NoTraffic"
  equal:
  - deployment
- source_matchers:
  - monitor="judgewatch"
  - alertname="NothingScored"
  target_matchers:
  - monitor="judgewatch"
  - alertname="RecordsUnreadable"
  equal:
  - deployment
