apiVersion: 1
providers:
  - name: judgewatch
    folder: judgewatch
    type: file
    options:
      path: /generated/grafana/dashboards
