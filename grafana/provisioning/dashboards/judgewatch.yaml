# Written by `judgewatch generate`. Change the config and run it again; edits here are lost.
apiVersion: 1
providers:
- name: judgewatch default
  folder: judgewatch default
  type: file
  options:
    path: /var/lib/grafana/dashboards/judgewatch-default
