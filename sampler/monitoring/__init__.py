"""What the service tells Prometheus and Kubernetes. None of it holds conversation text."""
