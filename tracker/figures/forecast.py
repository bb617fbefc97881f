"""The distributions of a stored forecast."""

from matplotlib.figure import Figure

from tracker.analysis.forecast.drawing import draw
from tracker.store.records import AnalysisRecord


def figure(record: AnalysisRecord) -> Figure:
    return draw(record.result)
