"""The evidence of one model, with nothing stored: is this coin fair?"""

import numpy as np
from scipy import stats

import tracker
from runners import Model

heads, tosses = 62, 100  # made up for the example

fair = Model({}, lambda p: stats.binom.logpmf(heads, tosses, 0.5))
biased = Model({"q": stats.uniform(0, 1)}, lambda p: stats.binom.logpmf(heads, tosses, p["q"]))

print("fair:  ", tracker.evidence(fair))
print("biased:", tracker.evidence(biased))
print(f"biased, exactly: ln Z = {-np.log(tosses + 1):.3f}")
