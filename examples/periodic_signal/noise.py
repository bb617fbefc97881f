"""Error models. An edit here renews the study's runs, as one in models.py does."""

from scipy import stats

NOISE = {"normal": stats.norm(), "student": stats.t(4)}
