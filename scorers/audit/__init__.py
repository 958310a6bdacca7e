"""Measures a judge's biases by asking it about replies that were changed in one known way."""

from scorers.audit.cases import Case
from scorers.audit.examination import Subject, audit, audit_recorded
from scorers.audit.findings import Bias, Finding, Measure, Status

__all__ = ["Bias", "Case", "Finding", "Measure", "Status", "Subject", "audit", "audit_recorded"]
