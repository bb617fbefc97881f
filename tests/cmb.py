"""Independent forms of the CMB problem, sharing no code with it, and skies to try them on."""

import numpy as np
import pandas as pd
from scipy.linalg import expm
from scipy.special import gammaincc

MULTIPOLES = (2, 3, 4, 5)
ORDERS = {
    "planarity": {2: [2], 3: [3]},
    "m-preference": {ell: list(range(ell + 1)) for ell in MULTIPOLES},
    "m-preference-l23": {2: [0, 1, 2], 3: [0, 1, 2, 3]},
    "mirror-parity": {2: [0, 2], 3: [1, 3], 4: [0, 2, 4], 5: [1, 3, 5]},
}

# By quadrature: b, l, H_f, m′, and ln B against the isotropic sky under `conditional` and `joint`.
REFERENCE = {
    ("wmap9_ilc_rebuilt", "planarity"): (62.9, -121.3, 7.87, "", 1.12, 1.709),
    ("wmap9_ilc_rebuilt", "m-preference"): (48.2, -98.9, 12.77, "2303", 0.223, 0.55),
    ("wmap9_ilc_rebuilt", "m-preference-l23"): (62.9, -121.3, 7.87, "23", 0.177, 0.271),
    ("planck2018_smica", "planarity"): (57.6, -120.5, 9.79, "", 1.711, 2.475),
    ("planck2018_smica", "m-preference"): (48.5, -98.9, 13.99, "2303", 0.512, 1.3),
    ("planck2018_smica", "m-preference-l23"): (57.6, -120.5, 9.79, "23", 0.377, 0.623),
    ("planck2018_nilc", "planarity"): (58.3, -119.1, 14.01, "", 2.125, 2.973),
    ("planck2018_nilc", "m-preference"): (48.6, -98.8, 14.02, "2303", 0.52, 1.306),
    ("planck2018_nilc", "m-preference-l23"): (58.3, -119.1, 14.01, "23", 0.542, 0.889),
    ("planck2018_commander", "planarity"): (58.8, -120.2, 7.51, "", 1.153, 1.758),
    ("planck2018_commander", "m-preference"): (48.1, -97.8, 13.12, "2303", 0.358, 0.926),
    ("planck2018_commander", "m-preference-l23"): (58.8, -120.2, 7.51, "23", 0.218, 0.352),
    ("planck2018_sevem", "planarity"): (66.9, -128.3, 7.36, "", 1.114, 1.701),
    ("planck2018_sevem", "m-preference"): (58.2, -160.5, 13.07, "2324", 0.219, 0.287),
    ("planck2018_sevem", "m-preference-l23"): (22.3, 48.4, 9.88, "01", 0.343, 0.769),
}


def simulated_sky(seed, multipoles=MULTIPOLES):
    """A table of a_lm for an isotropic sky with D_l = 1000 µK²."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame([(k, m) for k in multipoles for m in range(k + 1)], columns=["l", "m"])
    sigma = np.sqrt(2000 * np.pi / (table.l * (table.l + 1)) / np.where(table.m, 2, 1))
    real, imaginary = rng.standard_normal((2, len(table)))
    return table.assign(re=sigma * real, im=sigma * imaginary * (table.m > 0))


def about_axes(table, ell, longitudes, latitude):
    """a_lm for m ≥ 0 about axes of one latitude, by Wigner's matrices; shape (axes, l + 1)."""
    rows = table[table.l == ell].sort_values("m")
    half, m = (rows.re + 1j * rows.im).to_numpy(), np.arange(-ell, ell + 1)
    alm = np.concatenate([(-1.0) ** m[:ell] * half[:0:-1].conj(), half])
    raising = np.diag(np.sqrt(ell * (ell + 1) - m[:-1] * (m[:-1] + 1)), -1)
    wigner = expm(-np.radians(90 - latitude) * (raising - raising.T) / 2)
    return ((alm * np.exp(1j * np.outer(np.radians(longitudes), m))) @ wigner)[:, ell:]


def rotated(table, longitude, latitude):
    """The same sky in the frame whose pole is that direction."""
    alm = np.concatenate([about_axes(table, k, [longitude], latitude)[0] for k in table.l.unique()])
    return table.assign(re=alm.real, im=alm.imag * (table.m > 0))


def order_powers(table, ell, longitudes, latitudes):
    """The paper's C_lm on a grid; shape (latitudes × longitudes, l + 1)."""
    alm = np.concatenate([about_axes(table, ell, longitudes, b) for b in latitudes])
    return abs(alm) ** 2 * np.where(np.arange(ell + 1), 2, 1)


def log_bayes_factors(table, orders, bound=3000.0, rings=32):
    """ln B against the isotropic sky by quadrature, in the paper's parameters c_l, ε and m′."""
    heights, ring_weights = np.polynomial.legendre.leggauss(2 * rings)
    longitudes = np.arange(4 * rings) * 90 / rings
    latitudes = np.degrees(np.arcsin(heights[rings:]))
    area = np.repeat(ring_weights[rings:], len(longitudes)) / len(longitudes)
    nodes, weights = np.polynomial.legendre.leggauss(24)
    epsilon, weights = ((nodes + 1) / 2) ** 3, weights * 1.5 * ((nodes + 1) / 2) ** 2
    joint = conditional = volume = 1.0
    for ell, allowed in orders.items():
        size, top = 2 * ell + 1, bound * 2 * np.pi / (ell * (ell + 1))
        powers = order_powers(table, ell, longitudes, latitudes)
        total = powers[0].sum()

        def integral(power, top, shape=size / 2 - 1):  # of c^(−N/2) exp(−power / 2c), up to top
            return power**-shape * gammaincc(shape, power / (2 * top))

        terms, tops = [], []
        for m in allowed:
            modes, favoured = (2 if m else 1), powers[:, m, None]
            tops.append(top * size / (modes + epsilon * (size - modes)))
            term = integral(favoured + (total - favoured) / epsilon, tops[-1])
            terms.append(term * epsilon ** ((modes - size) / 2) * top / integral(total, top))
        joint, volume = joint * sum(terms), volume * sum(tops)
        conditional = conditional * sum(t / c for t, c in zip(terms, tops, strict=True)) / len(tops)
    return {
        "joint": np.log(area @ joint @ weights / (volume @ weights)),
        "conditional": np.log(area @ conditional @ weights),
    }
