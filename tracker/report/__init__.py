"""One HTML file that holds a study's results, and needs nothing else to be read."""

from tracker.report.page import write_report

__all__ = ["write_report"]
