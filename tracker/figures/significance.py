"""The histogram of a stored significance test."""

from matplotlib.figure import Figure

from tracker.analysis.significance.drawing import draw
from tracker.store.records import AnalysisRecord


def figure(record: AnalysisRecord) -> Figure:
    return draw(record.result["histograms"], record.result["title"])
