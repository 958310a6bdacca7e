# After a change: docker compose -f deploy/compose.yaml up --force-recreate
name: demo
kafka:
  bootstrap_servers: ["kafka:19092"]
  topics: [judgewatch-demo]
  from_beginning: true
web:
  public_url: http://localhost:8750
slices: [prompt_version, model]
criteria:
  invented_figures: {objective: 0.95}
