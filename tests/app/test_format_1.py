"""Every release opens the files of format 1, whole.

The files in format_1/ are as yeecho 0.1.0 wrote them, by the commands at the top of the configs
beside them. Never write them again: a new format gets a folder of its own.
"""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from package import api
from program import assert_close, signal_of
from releases import simulate

FOLDER = Path(__file__).with_name("format_1")
FILES = {
    "result.h5": ("result", {"plasma", "snapshots", "echo", "reflection"}),
    "comb.h5": ("result", {"receiver"}),
    "sweep.h5": ("sweep", {"cases", "plasma", "reflection"}),
    "analysis.h5": ("analysis", {"cases", "plasma", "delay", "profile", "ensemble"}),
    "comb_analysis.h5": ("analysis", {"spectrum", "correlation"}),
    "chirp.h5": ("result", {"plasma", "receiver"}),
    "chirp_analysis.h5": ("analysis", {"plasma", "delay", "profile", "spectrogram"}),
    "failed.partial.h5": ("result", {"receiver"}),
    "failed_sweep.partial.h5": ("sweep", {"cases", "receiver"}),
}
MILLIMETRE = 1e-3  # What the inversion promises.
# These tie datasets to their axes, and come back as dimensions and coordinates.
LINKS = {"CLASS", "NAME", "DIMENSION_LIST", "REFERENCE_LIST", "coordinates"}


def stored_attributes(item):
    return {
        key: value.decode() if isinstance(value, bytes) else value
        for key, value in item.attrs.items()
        if key not in LINKS
    }


def assert_whole(group, name, stored):
    values = stored.asstr()[()] if stored.dtype.kind == "O" else stored[()]
    attributes = stored_attributes(stored)
    if name.endswith(("_re", "_im")):
        opened = group[name[:-3]]
        part = opened.values.real if name.endswith("_re") else opened.values.imag
        attributes["long_name"] = attributes["long_name"].rpartition(", ")[0]
    else:
        opened = group[name]
        part = opened.values
    np.testing.assert_array_equal(part, values, err_msg=stored.name)
    np.testing.assert_equal(opened.attrs, attributes, err_msg=stored.name)
    axes = [stored] if "CLASS" in stored.attrs else [axis[0] for axis in stored.dims]
    assert opened.dims == tuple(Path(axis.name).name for axis in axes), stored.name
    assert set(stored.attrs.get("coordinates", b"").decode().split()) <= set(opened.coords)


@pytest.mark.filterwarnings("ignore:.*partial.h5")
@pytest.mark.parametrize("name", FILES)
def test_open_gives_every_dataset_and_attribute(name):
    data = api.open(FOLDER / name)
    assert (data.kind, set(data.groups)) == FILES[name]
    with h5py.File(FOLDER / name, "r") as file:
        assert file.attrs["format_version"] == 1
        assert set(file) - {"case"} == {"config", "warnings", *data.groups}
        assert data.attrs == stored_attributes(file)
        assert data.config == json.loads(file["config"][()])
        assert data.warnings == file["warnings"].asstr()[()].splitlines()
        for group_name, group in data.groups.items():
            assert group.attrs == stored_attributes(file[group_name])
            if "case" in group.dims:
                np.testing.assert_array_equal(group.case, file["case"])
            for dataset_name, stored in file[group_name].items():
                assert_whole(group, dataset_name, stored)


def analysis_of(yeecho, name):
    yeecho("analyze", FOLDER / name, "-o", "analysis.h5")
    return yeecho.read("analysis.h5")


def test_the_result_gives_its_ramp(yeecho):
    found = analysis_of(yeecho, "result.h5")
    cutoff_density = (np.linspace(18e9, 32e9, 8) / 8.978663) ** 2
    assert_close(found["profile/x"], 0.01 + cutoff_density / 5e20, atol=MILLIMETRE)


def test_the_comb_gives_the_frequency_of_its_motion(yeecho):
    found = analysis_of(yeecho, "comb.h5")
    frequency = found["spectrum/frequency"]
    assert np.isfinite(found["spectrum/phase_power"]).all()
    peaks = np.abs(frequency[found["spectrum/phase_power"].argmax(axis=1)])
    # A peak is known to one step of the frequency axis.
    assert_close(peaks, [5e7, 5e7], atol=frequency[1] - frequency[0])


def test_the_sweep_gives_its_analysis(yeecho):
    found, kept = analysis_of(yeecho, "sweep.h5"), yeecho.read(FOLDER / "analysis.h5")
    assert kept.keys() <= found.keys()
    for path in ("delay/group_delay", "plasma/density", "ensemble/phase_rms"):
        # Rounding. The stored file has NaN only where it pads the shorter grids.
        np.testing.assert_allclose(found[path], kept[path], rtol=1e-9, err_msg=path)
    assert_close(found["profile/x"], kept["profile/x_true"], atol=MILLIMETRE)


def test_the_chirp_gives_its_ramp(yeecho):
    found = analysis_of(yeecho, "chirp.h5")
    frequency = found["profile/frequency"][:191]  # The end of a chirp has no echo.
    expected = 0.01 + (frequency / 8.978663) ** 2 / 5e20
    assert_close(found["profile/x"][:191], expected, atol=MILLIMETRE)


def test_a_partial_sweep_gives_its_complete_case(yeecho):
    power = analysis_of(yeecho, "failed_sweep.partial.h5")["spectrum/power"]
    assert np.isfinite(power[0]).all()
    assert power[0].any()


@pytest.mark.parametrize("name", ["failed.partial.h5", "failed_sweep.partial.h5"])
def test_a_partial_file_opens_with_a_warning(name):
    with pytest.warns(api.YeechoWarning):
        assert api.open(FOLDER / name).attrs["status"] == "interrupted"


@pytest.mark.parametrize("name", ["result.h5", "chirp.h5"])
def test_verify_checks_the_stored_signal(yeecho, name):
    stored_error = yeecho.read(FOLDER / name)["@verified_error"]
    # The stored error is the largest at three frequencies, and verify takes the whole band.
    yeecho("verify", FOLDER / name, "--tolerance", 2 * stored_error)
    yeecho("verify", FOLDER / name, "--tolerance", stored_error / 2, status=1)


@pytest.mark.parametrize(
    ("name", "group"),
    [
        ("result.h5", "reflection"),
        ("comb.h5", "receiver"),
        ("chirp.h5", "receiver"),
        ("sweep.h5", "reflection"),
    ],
)
def test_the_stored_config_gives_the_signal_again(yeecho, name, group):
    kept = yeecho.read(FOLDER / name)
    config = yeecho.folder / "stored.json"
    config.write_text(kept["config"])
    again = simulate(yeecho, config, "again.h5")
    assert kept.keys() <= again.keys()
    # On these coarse grids a result is right only to 0.01, the error above which yeecho warns.
    assert_close(signal_of(again, group), signal_of(kept, group), rtol=0, atol=0.01)


@pytest.mark.parametrize("name", FILES)
def test_plot_draws_it(yeecho, name):
    yeecho("plot", FOLDER / name, "-o", "figure.svg")
    assert 'id="axes_1"' in (yeecho.folder / "figure.svg").read_text()
