import pytest
from hypothesis import given
from hypothesis import strategies as st

from runners import ModelError
from runners.problems.quasar.notation import ERROR_MODELS, FORM_NAMES, parse_error_model


def test_forms_are_in_the_order_keck_lc_keck_hc_vlt():
    assert parse_error_model("CA0D") == {"keck_lc": "C", "keck_hc": "A0", "vlt": "D"}


@given(st.lists(st.sampled_from(FORM_NAMES), max_size=5))
def test_exactly_three_forms_make_an_error_model(forms):
    if len(forms) == 3:
        assert list(parse_error_model("".join(forms)).values()) == forms
    else:
        with pytest.raises(ModelError, match="A0A0A0"):
            parse_error_model("".join(forms))


@given(st.text("ABCDE0Oa \n", max_size=7) | st.sampled_from(ERROR_MODELS))
def test_the_listed_names_are_those_that_parse(text):
    if text in ERROR_MODELS:
        assert "".join(parse_error_model(text).values()) == text
    else:
        with pytest.raises(ModelError):
            parse_error_model(text)


def test_every_assignment_is_listed_once():
    assert len(set(ERROR_MODELS)) == len(ERROR_MODELS) == 8**3
