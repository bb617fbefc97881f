"""The curve or contours of a stored sweep."""

from matplotlib.figure import Figure

from tracker.analysis.sweep.drawing import draw
from tracker.store.records import AnalysisRecord


def figure(record: AnalysisRecord) -> Figure:
    return draw(record.result)
