"""What `yeecho export` writes reads back in IMAS-Python."""

import json
import os
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from program import assert_close, assert_same, cw, pulse, signal_of
from test_imas import imas, needs_imas


def exported(yeecho, source, name, *flags):
    environment = {**os.environ, "YEECHO_PYTHON": sys.executable}
    yeecho("export", source, "-o", "out.nc", "--force", *flags, env=environment)
    with imas.DBEntry(str(yeecho.folder / "out.nc"), "r") as file:
        ids = file.get(name, autoconvert=False)
    ids.validate()
    return ids


@needs_imas
@pytest.mark.parametrize("source", [{}, {"type": "fmcw", "sweep_time_s": "2 * 5e-8"}])
def test_export_of_a_profile(yeecho, source):
    config = pulse(description="<a> & b", antenna={"r_m": "4 / 2", "z_m": 0.1}, source=source)
    del config["output"]
    yeecho("run", config)
    yeecho("analyze", "result.h5", "-o", "a.h5")
    found = yeecho.read("a.h5")
    heard, good = np.isfinite(found["delay/phase"]), found["profile/flag"] == 0
    for file in ("result.h5", "a.h5"):
        ids = exported(yeecho, file, "reflectometer_profile")
        (channel,) = ids.channel
        assert (ids.type, channel.mode) == ("frequency_swept" if source else "radar", "O")
        assert channel.sweep_time == 1e-7 if source else not channel.sweep_time.has_value
        assert_same(channel.frequencies, found["delay/frequency"][heard])
        assert_same(channel.phase.data[:, 0], found["delay/phase"][heard])
        assert_close(channel.amplitude.data[:, 0], found["delay/amplitude"][heard], rtol=1e-15)
        assert not channel.line_of_sight_detection.has_value
        line = channel.line_of_sight_emission
        assert (line.first_point.r, line.second_point.r, line.first_point.z) == (2, 1.85, 0.1)
        stored = json.loads(ElementTree.fromstring(str(ids.code.parameters)).findtext("config"))
        assert stored["description"] == "<a> & b"
    assert_same(channel.position.r[:, 0], found["profile/R"][good])
    assert_same(channel.n_e.data[:, 0], found["profile/density"][good])
    assert_same(channel.cut_off_frequency[:, 0], found["profile/frequency"][good])


@needs_imas
@pytest.mark.parametrize("version", ["3.39.0", "4.1.0"])
def test_export_of_fixed_frequencies(yeecho, version):
    yeecho("run", cw(plasma={"displacement_m": "1e4 * t"}))
    yeecho.refuses("export", "result.h5", "-o", "out.nc", saying=["--set antenna.r_m"])
    flags = "--set", "antenna.r_m=1", "--set", "antenna.side=inboard", "--dd-version", version
    ids = exported(yeecho, "result.h5", "reflectometer_fluctuation", *flags)
    old = "export", "result.h5", "-o", "old.nc", *flags[:-1], "3.38.1"
    assert "3.39.0 or later" in yeecho(*old, env={"YEECHO_PYTHON": sys.executable}, status=2).stderr
    result = yeecho.read()
    assert ids.ids_properties.version_put.data_dictionary == version
    for channel, co, hertz in zip(
        ids.channel, signal_of(result, "receiver"), (22e9, 28e9), strict=True
    ):
        raw = channel.raw_signal
        assert_same(raw.i_component[0] - 1j * raw.q_component[0], co)
        assert_close(channel.amplitude.data[0] * np.exp(1j * channel.phase.data[0]), co, atol=1e-14)
        assert_same(raw.time, result["receiver/time"])
        assert (channel.frequencies.data.value == hertz).all()
        assert not channel.antennas_orientation[0].line_of_sight_detection.has_value
        assert channel.antennas_orientation[0].line_of_sight_emission.second_point.r == 1.15


@needs_imas
def test_an_export_keeps_the_warnings(yeecho):
    yeecho("run", pulse(antenna={"r_m": 2}), "--set", "plasma.density_m3=1e18 * x")
    assert (
        "[no_cutoff]"
        in exported(yeecho, "result.h5", "reflectometer_profile").ids_properties.comment.value
    )
    done = yeecho("export", "result.h5", "-o", "again.nc", env={"YEECHO_PYTHON": sys.executable})
    assert "has a warning of its own" in done.stderr


def test_what_export_refuses(yeecho):
    yeecho("sweep", pulse(antenna={"r_m": 2}, sweep={"parameters.n0": [3e19, 4e19]}), "-o", "s.h5")
    yeecho.refuses("export", "s.h5", "-o", "out.nc", saying=["is a sweep"])
    yeecho.refuses("export", "s.h5", "-o", "out.h5", saying=["end it in .nc"])
    yeecho.refuses("export", "s.h5", "-o", "out.nc", "--set", "grid.cells=5", saying=["antenna"])
    yeecho("run", pulse(antenna={"r_m": 2}))
    yeecho.refuses(
        "export", "result.h5", "-o", "out.nc", "--set", "antenna.r_m=0.1", saying=["R = -0.05 m"]
    )
    done = yeecho("export", "result.h5", "-o", "out.nc", env={"YEECHO_PYTHON": "absent"}, status=1)
    assert "imas-python" in done.stderr
