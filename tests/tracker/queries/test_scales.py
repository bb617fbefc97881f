import math

import pytest

from tracker.queries.scales import find_scale
from tracker.sheets.verdicts import odds


@pytest.mark.parametrize(
    ("scale", "bayes_factor", "label"),
    [
        ("jeffreys", 3.1, "barely worth mentioning"),
        ("jeffreys", 3.2, "substantial"),
        ("jeffreys", 10.1, "strong"),
        ("jeffreys", 32, "very strong"),
        ("jeffreys", 99, "very strong"),
        ("jeffreys", 101, "decisive"),
        ("log", 2.7, "inconclusive"),
        ("log", 12, "substantial"),
        ("log", 148, "strong"),
        ("log", 149, "decisive"),
        ("kass-raftery", 3, "positive"),
        ("kass-raftery", 21, "strong"),
        ("kass-raftery", 150, "very strong"),
    ],
)
def test_labels_are_the_same_for_either_side(scale, bayes_factor, label):
    assert {find_scale(scale).label(side * math.log(bayes_factor)) for side in (1, -1)} == {label}


def test_a_boundary_is_crossed_within_two_errors():
    scale = find_scale("log")
    assert scale.crossed(-2.45, 0.03) == (-2.5,)
    assert scale.crossed(-2.45, 0.02) == ()
    assert scale.crossed(0.01, 0.02) == (0,)
    assert scale.crossed(0, 0) == ()


@pytest.mark.parametrize(
    ("log_odds", "text"),
    [(5.77, "320:1"), (-0.77, "1:2.2"), (0, "1:1"), (11, "60,000:1"), (2302.585, "1.0×10¹⁰⁰⁰:1")],
)
def test_odds_in_words(log_odds, text):
    assert odds(log_odds) == text
