"""FDTD in the core of a reactor, where an echo takes 68 ns."""

import pytest
from test_hot_plasma import assert_full_wave, case, solved

pytestmark = pytest.mark.long


def test_fdtd_has_the_full_wave(yeecho):
    result = solved(yeecho, case("right_cutoff_hot_core", "fdtd"))
    assert_full_wave(result, "right_cutoff_hot_core")
    assert not result["reflection/replaced"].any()
