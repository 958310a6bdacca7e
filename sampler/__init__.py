"""The judgewatch service: reads conversations, scores them with `scorers`, and reports."""
