"""Names made to fit, and the numbers on axes."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pcareport.figures.common.axes import round_breaks
from pcareport.figures.common.names import plain, shorten, shorten_all, text_width
from pcareport.language import ENGLISH


def test_what_names_share_goes_first_and_only_if_they_do_not_fit():
    names = [f"NIR.absorbance.{wavelength} nm" for wavelength in (900, 980, 1700)]
    assert shorten_all(names, 46, 8) == ["…900 nm", "…980 nm", "…1700 nm"]
    assert shorten_all(names, 200, 8) == names


def test_a_long_name_is_cut_in_the_middle():
    short = shorten("concentration_of_something_in_plasma_2019", 80, 8)
    assert re.fullmatch(r"concen\w*…\w*_2019", short)
    assert 70 < text_width(short, 8) <= 80


def test_names_that_differ_only_in_the_middle_keep_that_part():
    names = [f"How often in the last month did you {verb} with other people?" for verb in ("eat", "run")]
    first, second = shorten_all(names, 80, 8)
    assert "eat" in first
    assert "run" in second


@settings(deadline=None, max_examples=60)
@given(st.lists(st.text("ab (1)", max_size=4).map(lambda part: f"{'x' * 30}{part}{'y' * 30}"), max_size=8))
def test_shortened_names_fit_and_differ(names):
    short = shorten_all(names, 60, 8)
    assert len(set(short)) == len(names)
    assert all(text_width(name, 8) <= 60 for name in short)


def test_control_characters_become_spaces():
    assert plain(" a\n\tb\x00c\ud800 ") == "a b c"


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [
        (-1.2, 1.2, ["−1", "0", "1"]),
        (-0.3, 0.5, ["−0.2", "0", "0.2", "0.4"]),
        (0, 4500, ["0", "2,000", "4,000"]),
        (-2.1e-9, 2.1e-9, ["−2×10⁻⁹", "0", "2×10⁻⁹"]),
        (0.9e12, 2.1e12, ["1.0×10¹²", "1.5×10¹²", "2.0×10¹²"]),
        (1e8 - 1.2, 1e8 + 1.2, ["99,999,999", "100,000,000", "100,000,001"]),
    ],
)
def test_ticks_are_round_and_distinct_in_any_unit(low, high, labels):
    assert (
        ENGLISH.numerals.ticks(mark for mark in round_breaks((low, high), 4) if low <= mark <= high) == labels
    )
