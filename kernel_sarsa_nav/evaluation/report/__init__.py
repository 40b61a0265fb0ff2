"""One self-contained HTML report, for demo, evaluate and replay."""

from kernel_sarsa_nav.evaluation.report.maps import read_map
from kernel_sarsa_nav.evaluation.report.page import write_report

__all__ = ["read_map", "write_report"]
