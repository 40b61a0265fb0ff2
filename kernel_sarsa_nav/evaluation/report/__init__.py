"""One self-contained HTML report, for demo, evaluate and replay."""

from kernel_sarsa_nav.evaluation.report.page import write_report
from kernel_sarsa_nav.formats.maps import read_map

__all__ = ["read_map", "write_report"]
