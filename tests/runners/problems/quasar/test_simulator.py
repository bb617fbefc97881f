import numpy as np
import pytest

from runners import ModelError
from runners.problems.quasar import simulate_catalogue
from runners.problems.quasar.sky import lookback_vectors


def test_a_seed_fixes_the_catalogue_and_it_is_marked_simulated():
    catalogue = simulate_catalogue(seed=2)
    assert catalogue.equals(simulate_catalogue(seed=2))
    assert not catalogue.equals(simulate_catalogue(seed=3))
    assert catalogue.attrs["simulated"]


def test_least_squares_recovers_the_truth():
    truth = {"m": 0.3, "B": 0.2, "ra": 90.0, "dec": 0.0}
    catalogue = simulate_catalogue(5000, truth=truth)
    vectors = lookback_vectors(*catalogue[["ra", "dec", "z"]].to_numpy().T)
    design = np.column_stack([np.ones(len(catalogue)), vectors])
    fit, *_ = np.linalg.lstsq(design, catalogue["da"])
    error = catalogue["da"].std() * np.sqrt(np.diag(np.linalg.inv(design.T @ design)))
    assert (np.abs(fit - [0.3, 0, 0.2, 0]) < 4 * error).all()
    assert truth.items() <= catalogue.attrs["truth"].items()


@pytest.mark.parametrize(
    ("truth", "message"), [({"B": 0.1}, "no parameter 'B'"), ({"scatter_vlt": -1}, "impossible")]
)
def test_a_truth_that_the_model_cannot_have_is_refused(truth, message):
    with pytest.raises(ModelError, match=message):
        simulate_catalogue(hypothesis="null", truth=truth)
