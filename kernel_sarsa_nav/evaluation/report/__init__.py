"""One self-contained HTML report, for demo, evaluate and replay."""

from kernel_sarsa_nav.evaluation.report.page import write_report

__all__ = ["write_report"]
