# Written by `judgewatch generate`. Change the config and run it again; edits here are lost.
apiVersion: 1
datasources:
- name: judgewatch Prometheus
  uid: judgewatch-prometheus
  type: prometheus
  access: proxy
  url: http://prometheus:9090
