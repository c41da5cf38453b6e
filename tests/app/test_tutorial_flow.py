"""The tutorial's study of Doppler backscattering."""

import pytest
from manual import follow
from package import api

pytestmark = pytest.mark.long


def test_the_measured_flow_follows_the_true_one(tmp_path):
    follow("tutorial.md", tmp_path, since="## From a flow")
    found = api.open(tmp_path / "measured_flow.h5").doppler
    assert (found["shift"] < 0).all()
    assert (abs(found.velocity - found.velocity_true) < 2 * found.velocity_error).all()
    assert (found.velocity_error < 0.2 * found.velocity).all()
    assert found.velocity.max() > 1.5 * found.velocity.min()
