apiVersion: v2
name: judgewatch
description: "Monitors an LLM product from its Kafka topic: one pass rate per criterion, in Prometheus."
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
