global:
  scrape_interval: 5s
rule_files:
  - /generated/prometheus/*.yaml
scrape_configs:
  - job_name: judgewatch
    static_configs:
      - targets: ["judgewatch:9750"]
alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]
