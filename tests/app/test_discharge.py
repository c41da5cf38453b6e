"""Profiles in time, from X-mode chirps and a config that has only the field.

The manual gives 2.4 mm rms from a first fringe in such chirps, and the target is 3 mm.
"""

import h5py
import numpy as np
import pytest
from chirps import HZ_PER_TESLA, burst_config, rms
from discharge import (
    FIELD_ALONE,
    FREQUENCY,
    PERIOD,
    START,
    X,
    echo,
    errors_of,
    pedestal,
    reflected,
    save_chirps,
    with_noise,
)
from package import api
from program import assert_close, assert_same
from shots import load
from test_imas import entry_of, needs_imas, write
from test_imas_export import exported

CRASHES = [0, 0, 0, 0, 0, 0, 1, 0.8, 0.6, 0.4, 0.2, 0.1]
DENSITIES = [pedestal(crash) for crash in CRASHES]
COMMON = "analyze", "shot.h5", "--config", FIELD_ALONE


@pytest.fixture(scope="module")
def iq():
    return with_noise(np.repeat([echo(density) for density in DENSITIES], 8, axis=0))


@pytest.fixture
def shot(yeecho, iq):
    save_chirps(yeecho.folder / "shot.h5", iq)
    return yeecho


def analysis(yeecho, *more, common=COMMON):
    done = yeecho(*common, *more, "-o", "a.h5", "--force")
    return yeecho.read("a.h5") | {"said": done.stdout + done.stderr}


def test_each_burst_gives_its_profile(shot):
    found = analysis(shot, "--burst", 8)
    error = errors_of(found, DENSITIES)
    known = np.isfinite(error)
    assert rms(error[known]) < 3e-3
    assert np.mean(abs(error[known]) < 2 * found["profile/x_error"][known]) >= 0.85
    assert_close(found["profile/time"], START + PERIOD * (3.5 + 8 * np.arange(12)), rtol=1e-12)
    assert found["spectrogram/power"].shape[0] == found["delay/phase"].shape[0] == 12
    assert not {"profile/x_true", "plasma/density"} & set(found)
    assert "warning" not in found["said"]
    assert "1% more field would move" in found["said"]


def test_the_scatter_tells_a_movement_from_noise(shot):
    found = analysis(shot, "--burst", 8)
    layer = np.searchsorted(found["profile/frequency"], 66e9)
    x, scatter = found["profile/x"][:, layer], found["profile/x_scatter"][:, layer]
    assert 1 / 3 < x[:6].std(ddof=1) / rms(scatter[:6]) < 2  # Of six values, 99% lie there.
    assert abs(x[6] - x[5]) > 10 * scatter[5]
    assert scatter.max() < found["profile/x_error"][:, layer].min() / 2


def test_threads_strides_and_python_change_nothing(shot, iq):
    found = analysis(shot, "--burst", 8, "--threads", 1)
    other = analysis(shot, "--burst", 8, "--stride", 4, "--threads", 3)
    np.testing.assert_array_equal(other["profile/x"][::2], found["profile/x"])
    assert "[changing_plasma]" in other["said"]  # One burst now spans the crash.
    signal = api.signal(FREQUENCY, iq.astype("c8"), START + PERIOD * np.arange(len(iq)))
    data = api.analyze(signal, config=FIELD_ALONE, burst=8, stride=8, threads=2)
    np.testing.assert_array_equal(data.profile.x, found["profile/x"])
    assert data.profile.x.dims == ("time", "frequency")


def test_a_table_takes_its_times_from_the_column(shot, iq):
    chirp, sample = np.indices((16, FREQUENCY.size)).reshape(2, -1)
    micro = 1e6 * (START + PERIOD * chirp) + 0.01 * sample
    rows = np.c_[micro, FREQUENCY[sample], iq[:16].real.ravel(), iq[:16].imag.ravel()]
    header = "time [us],frequency [Hz],I,Q"
    np.savetxt(shot.folder / "shot.csv", rows, "%.12g", ",", header=header, comments="")
    found = analysis(shot, "--burst", 8, common=("analyze", "shot.csv", *COMMON[2:]))
    assert_close(found["profile/time"], START + PERIOD * np.array([3.5, 11.5]), rtol=1e-12)
    save_chirps(shot.folder / "shot.h5", iq[:16], times=False)
    found = analysis(shot, "--burst", 8)
    assert "[no_times]" in found["said"]
    assert_same(found["profile/time"], [3.5, 11.5])
    table = shot.folder / "shot.csv"
    table.write_text(table.read_text().replace("\n2000025,", "\nn/a,"))
    shot.refuses("analyze", "shot.csv", *COMMON[2:], "--burst", 8, "-o", "b.h5", saying=["2002"])


def test_chirps_of_several_plasmas_are_not_silently_averaged(shot, iq):
    found = analysis(shot)
    assert "[changing_plasma]" in found["said"]
    assert "--burst" in found["said"]
    save_chirps(shot.folder / "shot.h5", iq[:48])
    assert "warning" not in analysis(shot)["said"]


def test_a_burst_without_an_echo_loses_only_its_own_profile(shot, iq):
    whole = analysis(shot, "--burst", 8)
    broken = iq.copy()
    broken[:8], broken[41, 7] = with_noise(0 * iq[:8]), np.nan
    save_chirps(shot.folder / "shot.h5", broken)
    found = analysis(shot, "--burst", 8)
    assert "[lost_profiles]" in found["said"]
    assert np.flatnonzero(np.isnan(found["profile/x"]).all(axis=1)).tolist() == [0, 5]
    assert_close(found["profile/x"][6:, 100:300], whole["profile/x"][6:, 100:300], atol=1e-4)


def test_the_user_sets_the_search(shot, iq):
    save_chirps(shot.folder / "shot.h5", iq[:8])
    usual = analysis(shot)
    found = analysis(shot, "--band", 55e9, 75e9, "--window", 1e9, "--first-fringe", 57.9e9)
    assert_close(
        found["profile/frequency"][[0, -1]], [55e9, 75e9], atol=7e7
    )  # A sample and a step.
    assert (found["@window_hz"], found["@first_fringe_hz"]) == (1e9, 57.9e9)
    # A stronger echo, 12 ns later, is followed unless the delays exclude it.
    save_chirps(shot.folder / "shot.h5", iq[:8] + 2 * np.exp(-2j * np.pi * FREQUENCY * 12e-9))
    signal = shot.folder / "shot.h5"
    found = api.analyze(
        signal, config=FIELD_ALONE, delays=(0, 1e-8), first_fringe=usual["@first_fringe_hz"]
    )
    assert_close(found.profile.x[100:250], usual["profile/x"][100:250], atol=2e-4)


@pytest.mark.parametrize("window", [0.5e9, 1e9, 4e9])
def test_the_bars_hold_with_any_window(shot, window):
    found = analysis(shot, "--burst", 8, "--window", window)
    true = [np.interp(found["profile/frequency"], reflected(one), X) for one in DENSITIES]
    off = (abs(found["profile/x"] - true) / found["profile/x_error"])[
        found["profile/density"] > 1e18
    ]
    assert np.mean(off < 2) >= 0.85


def test_a_shelf_hides_nothing_from_the_right_hand_cutoff(yeecho):
    density = np.interp(X - 0.04, X, pedestal(0)) + 1.5e18 * (1 + np.tanh((X - 0.07) / 0.008))
    save_chirps(yeecho.folder / "shot.h5", with_noise([echo(density)] * 8))
    found = analysis(yeecho, "--burst", 8)
    assert not np.any(abs(errors_of(found, [density])) > 3 * found["profile/x_error"])


def test_the_bars_allow_for_plasma_at_the_antenna(yeecho):
    config = burst_config("right", band=[50e9, 86e9])
    config["parameters"] |= {"position": 0.05, "width": 0.03}
    yeecho("run", config)
    found = analysis(yeecho, common=("analyze", "result.h5"))
    off = abs(found["profile/x"] - found["profile/x_true"]) / found["profile/x_error"]
    assert np.nanmax(off) < 2


def test_a_free_form_is_fitted_with_the_field_alone(shot, iq):
    save_chirps(shot.folder / "shot.h5", iq[:8])
    analysis(shot)
    shot("fit", "a.h5", "--config", FIELD_ALONE, "--knots", 20, "-o", "f.h5")
    found = shot.read("f.h5")
    off = found["parameters/value"] - np.interp(found["parameters/x"], X, DENSITIES[0])
    assert np.mean(abs(off) < 2 * found["parameters/error"]) >= 0.8


def test_an_error_of_the_field_widens_the_bars(shot, iq):
    save_chirps(shot.folder / "shot.h5", iq[:8])
    usual, wider = analysis(shot), analysis(shot, "--field-error", 0.01)
    other = analysis(shot, "--set", "plasma.magnetic_field_T.z=1.01 * 4.6 / (2.3 - x)")
    moved = (other["profile/x"] - usual["profile/x"])[60:300]
    added = np.sqrt(wider["profile/x_error"] ** 2 - usual["profile/x_error"] ** 2)[60:300]
    assert_close(added, abs(moved), rtol=0.1)  # The bars are of first order.


def test_bad_options_are_refused(shot):
    for options, saying in [
        (["--burst", 97], ["--burst", "96 chirps"]),
        (["--burst", 0], ["--burst"]),
        (["--stride", 2], ["--stride", "--burst"]),
        (["--band", 60, 70], ["--band", "in Hz"]),
        (["--band", 70e9, 60e9], ["--band", "lower"]),
        (["--window", 2], ["--window", "Hz"]),
        (["--delays", 1, 5], ["--delays", " s"]),
        (["--first-fringe", 58], ["--first-fringe", "Hz"]),
        (["--first-fringe", 58e9, "--edge", 0.1], ["--edge"]),
        (["--field-error", 1], ["--field-error", "0.01"]),
        (["--set", "source.polarization=O"], ["--edge", "no density"]),
    ]:
        shot.refuses(*COMMON, *options, "-o", "a.h5", saying=saying)
    with h5py.File(shot.folder / "shot.h5", "r+") as file:
        del file["signal/start_time"]
        file["signal/start_time"] = [1, 2]
    shot.refuses(*COMMON, "--burst", 8, "-o", "a.h5", saying=["start_time", "96 chirps"])
    with pytest.raises(api.InputError, match="one time for each"):
        api.signal(FREQUENCY, np.ones((3, FREQUENCY.size)), [0, 1])


def test_a_long_file_needs_no_more_memory(yeecho, iq):
    peaks = []
    for count in (96, 4800):
        save_chirps(yeecho.folder / "shot.h5", np.resize(iq.astype("c8"), (count, FREQUENCY.size)))
        stride = "--burst", 8, "--stride", count // 12, "--threads", 1
        peaks.append(yeecho.peak_memory(*COMMON, *stride, "-o", "a.h5", "--force"))
    assert peaks[1] - peaks[0] < 2e7  # The longer file has 77 MB.


def test_the_field_follows_an_equilibrium_in_time(yeecho):
    shape = {"minor": 0.5, "peak": 5e19, "nodes": (33, 33), "rows": 31}
    times = START + PERIOD * np.array([3.5, 11.5])
    entry = {"equilibrium": entry_of(dict.fromkeys(times, shape))["equilibrium"]}
    for moment, factor in zip(entry["equilibrium"]["time_slice"], (1.31, 1.335), strict=True):
        moment["profiles_1d"]["f"] *= factor
    words, cyclotrons = write(yeecho, entry), []
    for time in times:
        yeecho(*words, "--time", time, "--polarization", "X", "--antenna-r", 2.3)
        field = load(yeecho)["plasma"]["magnetic_field_T"].values()
        parts = [
            np.interp(X, part["x_m"], part["values"]) for part in field if isinstance(part, dict)
        ]
        cyclotrons.append(HZ_PER_TESLA * np.linalg.norm(parts, axis=0))
    save_chirps(
        yeecho.folder / "shot.h5",
        with_noise(np.repeat([echo(pedestal(0), own) for own in cyclotrons], 8, axis=0)),
    )
    common = "analyze", "shot.h5", "--config", "c.json", "--burst", 8
    found = analysis(yeecho, "--imas", "entry.json", common=common)
    assert np.all(
        np.nanmean(errors_of(found, [pedestal(0)] * 2, cyclotrons) ** 2, axis=1) < 3e-3**2
    )
    # The config has the later field alone, and 2% of the field move the cutoffs by 3 cm.
    assert (
        np.nanmean(found["profile/x"][0] - analysis(yeecho, common=common)["profile/x"][0]) > 0.02
    )


def test_the_table_has_every_profile(shot):
    found = analysis(shot, "--burst", 8)
    shot("export", "a.h5", "-o", "profiles.csv")
    header = (shot.folder / "profiles.csv").read_text().partition("\n")[0].split(",")
    table = dict(
        zip(
            header,
            np.loadtxt(shot.folder / "profiles.csv", delimiter=",", skiprows=1).T,
            strict=True,
        )
    )
    good = found["profile/flag"] == 0
    np.testing.assert_array_equal(table["time [s]"], found["profile/time"][good.nonzero()[0]])
    for column in ("R [m]", "x_error [m]", "x_scatter [m]", "psi_n", "density [m^-3]"):
        assert_close(table[column], found["profile/" + column.split()[0]][good], rtol=1e-15)


@needs_imas
def test_imas_has_every_profile(shot):
    found = analysis(shot, "--burst", 8)
    ids = exported(shot, "a.h5", "reflectometer_profile")
    seen = (found["profile/flag"] == 0).any(axis=0)
    assert_same(ids.time, found["profile/time"])
    for values, name in [
        (ids.position.r.value, "R"),
        (ids.position.r_error_upper.value, "x_error"),
        (ids.position.rho_pol_norm.value**2, "psi_n"),
        (ids.n_e.data.value, "density"),
    ]:
        np.testing.assert_allclose(values.T, found[f"profile/{name}"][:, seen], rtol=1e-14)


def test_the_figures_show_the_radius_the_flux_and_the_separatrix(shot, iq):
    analysis(shot, "--burst", 8)
    density, profiles, _, on_flux = api.plot(shot.folder / "a.h5").axes[:4]
    assert (density.get_xlabel(), density.get_ylabel()) == ("Time (s)", "Major radius R (m)")
    assert_close(density.lines[-1].get_ydata(), 2.19, atol=1e-12)
    assert_close(profiles.lines[-1].get_xdata(), 2.19, atol=1e-12)
    assert_close(on_flux.lines[-1].get_xdata(), 1, atol=1e-12)
    save_chirps(shot.folder / "shot.h5", iq[:8])
    analysis(shot)
    titles = [axes.get_title("left") for axes in api.plot(shot.folder / "a.h5").axes[:4]]
    assert titles == [
        "Density profile",
        "On flux surfaces",
        "Spectrogram",
        "Error bar of the position",
    ]
