"""Made-up traffic for `judgewatch demo`. It holds conversations only; verdicts are not scripted."""
