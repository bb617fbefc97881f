"""Where floats give out."""

import numpy as np

# Values are held between these magnitudes, which leave room for a user's products and sums.
TINY, HUGE = 1e-300, 1e300
# The last z whose tail probability is a float with all its digits.
REACH = 37.5
# A prior has 1e-12 of its mass beyond this z. A fault there says nothing against the model.
FAR = 7.0
# A density may miss 1 by this much: it is half of the least error in ln Z worth refusing.
NORMALISATION = 1e-3
LOG_ROOT_TWO_PI = 0.5 * np.log(2 * np.pi)
