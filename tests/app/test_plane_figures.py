"""Results of two dimensions in Python, and their figures."""

import numpy as np
from package import CPU, api
from PIL import Image
from plane import small


def test_the_beam_is_drawn_over_the_density_with_its_cutoff(tmp_path):
    data = api.run(small(receivers=[{"y_m": 0.02}], output={"wave": True}), precision="auto", **CPU)
    assert data.wave.Ez.dims == ("frequency", "x", "y")
    assert data.bistatic.co.dims == ("receiver", "channel", "time")
    panels = {axes.get_title("left"): axes for axes in api.plot(data).axes}
    assert {"Beam and plasma", "Weighting function", "Other antennas"} <= panels.keys()
    beam = panels["Beam and plasma"]
    assert len(beam.images) == 2
    cutoff = 4 + 0.7 * np.arctanh(0.01240443 * 25e9**2 / 7e18 - 1)
    # The nodes are 0.2 cm apart, and the contour joins them by straight lines.
    assert abs(beam.collections[0].get_paths()[0].vertices[:, 0] - cutoff).max() < 0.01

    api.plot(data, tmp_path / "wave.gif")
    with Image.open(tmp_path / "wave.gif") as film:
        assert film.n_frames == 24


def test_a_result_without_its_field_shows_the_plasma_and_the_antennas():
    assert api.plot(api.run(small(), **CPU)).axes[0].get_title("left") == "Plasma and antennas"
