"""From noisy chirps to a profile.

The manual promises about 0.5 mm behind a known edge and 2 mm from a first fringe, at 10 dB. The
tests allow twice that, and want 80% of the errors within two error bars.
"""

import json

import h5py
import numpy as np
import pytest
from chirps import (
    BANDS,
    HZ_PER_TESLA,
    WALL,
    C,
    burst_config,
    errors_of,
    plasma_config,
    recorded,
    rms,
    save_table,
    true_profile,
    wall_config,
)
from package import api
from program import ROOT, SHARED, assert_close, assert_same

KNOWN_EDGE, FROM_FRINGE = 1e-3, 4e-3
MEASURED = SHARED / "data/measured-x-mode"


def analysis(yeecho, *arguments):
    done = yeecho("analyze", *arguments, "-o", "a.h5", "--force")
    return yeecho.read("a.h5") | {"said": done.stdout + done.stderr}


def assert_recovered(found, cutoff, within):
    error, bar = errors_of(found, cutoff)
    assert rms(error) < within
    assert np.mean(abs(error) < 2 * bar) >= 0.8
    assert np.median(bar) < within


def tables(yeecho, config, name="band", change=lambda frequency, iq: (frequency, iq)):
    """Saves a burst and its reference. Returns the arguments that name them."""
    for suffix, one in ((".csv", config), ("_wall.csv", wall_config(config))):
        save_table(yeecho.folder / (name + suffix), *change(*recorded(yeecho, one)))
    return [f"{name}.csv", "--reference", f"{name}_wall.csv"]


@pytest.mark.parametrize("detector", ["iq", "single"])
@pytest.mark.parametrize("cutoff", ["O", "right", "left"])
def test_a_table_gives_the_profile(yeecho, cutoff, detector):
    files = tables(yeecho, burst_config(cutoff, detector=detector))
    # A first fringe needs nothing of the config's density.
    config = plasma_config(
        cutoff, **{"height": 3.6e19, "position": 0.13} if cutoff == "right" else {}
    )
    found = analysis(yeecho, *files, "--config", config)
    assert "warning" not in found["said"]
    assert found["@cutoff"] == cutoff
    assert_recovered(found, cutoff, FROM_FRINGE if cutoff == "right" else KNOWN_EDGE)
    assert ("@first_fringe_hz" in found) == (cutoff == "right")
    if cutoff == "right":  # The foot of the pedestal, at 1e-4 to 1e-2 of its height.
        assert 0.04 < 2.3 * (1 - 2 * HZ_PER_TESLA / found["@first_fringe_hz"]) < 0.085


def test_the_delays_hold_the_solvers_within_their_error_bars(yeecho):
    found = analysis(yeecho, *tables(yeecho, burst_config()), "--config", plasma_config())
    known = np.isfinite(found["delay/group_delay"])
    clean = plasma_config()
    clean["source"] = {"type": "pulse", "band_hz": BANDS["O"]}
    clean["output"] = {"frequencies_hz": found["delay/frequency"][known].tolist()}
    yeecho("run", clean, "--force")
    error = found["delay/group_delay"][known] - yeecho.read()["reflection/group_delay"]
    assert rms(error) < 5e-11  # What the manual promises at 10 dB.
    assert np.mean(abs(error) < 2 * found["delay/group_delay_error"][known]) >= 0.8
    slope = np.gradient(found["delay/phase"][known], found["delay/frequency"][known]) / (2 * np.pi)
    assert_close(slope[1:-1], found["delay/group_delay"][known][1:-1], rtol=1e-9)


@pytest.mark.parametrize("band", [[20e9, 48e9], [48e9, 20e9]])
def test_a_clean_burst_is_right_to_a_fifth_of_a_millimetre(yeecho, band):
    config = plasma_config()
    config["source"] |= {"chirps": 2, "band_hz": band}
    yeecho("run", config)
    assert abs(errors_of(analysis(yeecho, "result.h5"), "O")[0]).max() < 2e-4


def test_a_result_is_calibrated_by_its_own_instrument_or_by_a_reference(yeecho):
    config = burst_config(reference_delay_s=8e-9)  # It makes the raw delays negative.
    yeecho("run", config)
    yeecho("run", wall_config(config), "-o", "wall.h5")
    assert_recovered(analysis(yeecho, "result.h5"), "O", KNOWN_EDGE)
    assert_recovered(analysis(yeecho, "result.h5", "--reference", "wall.h5"), "O", KNOWN_EDGE)


def test_several_bands_join(yeecho):
    bands = [[20e9, 28e9], [27e9, 38e9], [38e9, 48e9]]
    files = [
        tables(yeecho, burst_config(band=band, seed=k), f"b{k}") for k, band in enumerate(bands)
    ]
    found = analysis(yeecho, *sum(files, []), "--config", plasma_config())
    assert_recovered(found, "O", KNOWN_EDGE)
    common = ["--config", plasma_config(), "-o", "b.h5"]
    yeecho.refuses("analyze", *files[1], *files[0], *common, saying=["b0.csv", "rising order"])
    yeecho.refuses(
        "analyze", "b0.csv", *files[1][1:], *common, saying=["b1_wall.csv", "another band"]
    )
    yeecho.refuses("analyze", *files[0], "b1.csv", *common, saying=["--reference", "each band"])


def test_either_sign_of_q_gives_the_same(yeecho):
    config = ["--config", plasma_config()]
    usual = analysis(yeecho, *tables(yeecho, burst_config()), *config)
    files = tables(yeecho, burst_config(), change=lambda f, iq: (f, iq.conj()))
    other = analysis(yeecho, *files, *config)
    assert "sign of Q is +" in usual["said"]
    assert "sign of Q is -" in other["said"]
    np.testing.assert_array_equal(other["profile/x"], usual["profile/x"])
    files = tables(yeecho, burst_config(reference_delay_s=12e-9))
    assert_recovered(analysis(yeecho, *files, *config, "--q-sign", "+"), "O", KNOWN_EDGE)


def test_uneven_steps_offsets_and_a_phase_for_each_chirp_do_no_harm(yeecho):
    config = burst_config()
    config["output"]["sample_rate_hz"] = 2e9
    share = np.linspace(0, 1, 3000)
    kept = np.round(20000 * (0.7 * share + 0.3 * share**2)).astype(int)

    def change(frequency, iq):
        turns = np.exp(1j * np.arange(len(iq)))[:, None]
        return frequency[:, kept], 100 * (iq[:, kept] * turns + 3 - 2j)

    found = analysis(yeecho, *tables(yeecho, config, change=change), "--config", plasma_config())
    assert_recovered(found, "O", KNOWN_EDGE)


def test_turbulence_widens_the_error_bars(yeecho):
    config = burst_config(snr_db=30)
    config["source"]["period_s"] = 1e-3
    turbulence = {"rms": 0.03, "correlation_length_m": 0.01, "correlation_time_s": 2e-4}
    yeecho("run", config, "-o", "quiet.h5")
    config["plasma"]["fluctuations"] = [{"type": "turbulence", **turbulence}]
    yeecho("run", config)
    quiet, found = analysis(yeecho, "quiet.h5"), analysis(yeecho, "result.h5")
    assert_recovered(found, "O", KNOWN_EDGE)
    bars = [np.nanmedian(one["delay/group_delay_error"]) for one in (quiet, found)]
    assert bars[1] > 3 * bars[0]


def test_a_fade_hides_nothing_behind_it(yeecho):
    frequency, iq = recorded(yeecho, burst_config(waveguide=None, reflections=[], snr_db=None))
    noise = np.random.default_rng(1).normal(size=(*iq.shape, 2)) @ [0.2, 0.2j]
    save_table(yeecho.folder / "s.csv", frequency, iq * (abs(frequency - 33e9) > 1.4e9) + noise)
    found = analysis(yeecho, "s.csv", "--config", plasma_config())
    error = found["profile/x"] - true_profile("O", found["profile/frequency"])[0]
    good = found["profile/flag"] == 0
    assert good[(found["profile/frequency"] > 35e9) & (found["profile/frequency"] < 47e9)].all()
    assert np.all(abs(error[good]) < np.maximum(4 * found["profile/x_error"][good], KNOWN_EDGE))


def test_an_edge_or_a_wrong_start_shows_in_the_error_bars(yeecho):
    files = tables(yeecho, burst_config())
    blind = analysis(yeecho, *files, "--config", plasma_config(), "--edge", "0.085")
    wrong = analysis(yeecho, *files, "--config", plasma_config(position=0.15))
    assert "[wrong_start]" in wrong["said"]
    error, bar = errors_of(blind, "O")
    assert np.all(abs(error) < 2 * bar)
    good = wrong["profile/flag"] == 0
    error = wrong["profile/x"] - true_profile("O", wrong["profile/frequency"])[0]
    assert np.all(abs(error[good]) < 2 * wrong["profile/x_error"][good])


def test_the_wall_behind_a_plateau_is_no_cutoff(yeecho):
    config = burst_config(band=[20e9, 60e9])
    config["parameters"]["slope"] = 0
    yeecho("run", config)
    found = analysis(yeecho, "result.h5")
    good = found["profile/flag"] == 0
    assert good[found["profile/frequency"] < 45e9].all()  # 47.5 GHz passes the plateau.
    assert_close(found["profile/x"][good], found["profile/x_true"][good], atol=2 * KNOWN_EDGE)
    assert "[hidden]" in found["said"]


def test_an_empty_vessel_has_no_profile(yeecho):
    yeecho("run", wall_config(burst_config()))
    assert "[no_profile]" in analysis(yeecho, "result.h5", "--edge", "0.05")["said"]


def test_a_grid_that_is_too_short_is_named(yeecho):
    yeecho("run", burst_config(band=[20e9, 52e9]))
    short = ["--set", "grid.length_m=0.2", "--set", "grid.far_end=absorber"]
    found = analysis(yeecho, "result.h5", "--config", plasma_config(), *short)
    assert "raise grid.length_m" in found["said"]
    assert np.nanmax(found["profile/x"]) > 0.195


@pytest.mark.parametrize(
    "in_reference",
    [{"delay_s": 2e-10, "amplitude": 7}, {"delay_s": 4 * WALL / C, "amplitude": 0.3}],
)
def test_the_wall_is_told_from_a_strong_antenna_and_from_a_second_bounce(yeecho, in_reference):
    is_antenna = in_reference["amplitude"] > 1
    config = burst_config(reflections=[in_reference] * is_antenna)
    yeecho("run", config)
    yeecho("run", wall_config(burst_config(reflections=[in_reference])), "-o", "wall.h5")
    assert_recovered(analysis(yeecho, "result.h5", "--reference", "wall.h5"), "O", KNOWN_EDGE)


def test_a_single_detector_needs_no_waveguide(yeecho):
    yeecho("run", burst_config(waveguide=None, reflections=[], detector="single"))
    found = analysis(yeecho, "result.h5")
    assert "warning" not in found["said"]
    assert_recovered(found, "O", KNOWN_EDGE)


def test_a_first_fringe_from_one_chirp_warns(yeecho):
    yeecho("run", burst_config("right", chirps=1))
    found = analysis(yeecho, "result.h5")
    assert "[lone_fringe]" in found["said"]
    assert_recovered(found, "right", 2 * FROM_FRINGE)  # Its fringe is that much less certain.


def test_an_ensemble_gives_the_mean_profile_and_its_spread(yeecho):
    config = burst_config(chirps=3) | {"sweep": {"instrument.seed": [1, 2, 3, 4]}}
    yeecho("sweep", config, "-o", "s.h5")
    found = analysis(yeecho, "s.h5")
    seen = found["ensemble/found"][0] == 4
    assert seen.mean() > 0.95
    assert_close(found["ensemble/x_mean"][0, seen], found["profile/x"][:, seen].mean(axis=0))
    spread = found["profile/x"][:, seen].std(axis=0, ddof=1)
    assert_close(found["ensemble/x_spread"][0, seen], spread, atol=1e-15)
    assert api.plot(yeecho.folder / "a.h5").axes[0].get_title("left").startswith("Mean profile")


def test_arrays_and_hdf5_give_what_a_table_does(yeecho):
    config = burst_config()
    table = analysis(yeecho, *tables(yeecho, config), "--config", plasma_config())
    burst, wall = recorded(yeecho, config), recorded(yeecho, wall_config(config))
    found = api.analyze(
        api.signal(burst[0][0], burst[1].conj()),
        config=plasma_config(),
        reference=api.signal(wall[0][0], wall[1][0].conj()),
        reference_distance=WALL,
    )
    good = table["profile/flag"] == 0
    assert_close(found.profile.x[good], table["profile/x"][good], atol=1e-9)  # The table's digits.
    assert len(api.plot(found).axes) == 4  # Three panels and a colour bar.
    with h5py.File(yeecho.folder / "lab.h5", "w") as file:
        file["signal/frequency"] = burst[0][0] / 1e9
        file["signal/frequency"].attrs["units"] = "GHz"
        file["signal/I"], file["signal/Q"] = burst[1].real, burst[1].imag
    stored = analysis(yeecho, "lab.h5", "--reference", "band_wall.csv", "--config", plasma_config())
    assert_close(stored["profile/x"][good], table["profile/x"][good], atol=1e-9)
    with h5py.File(yeecho.folder / "lab.h5", "r+") as file:
        file["signal/Q"][()] = -burst[1].imag
    save_table(yeecho.folder / "band_wall.csv", wall[0], wall[1].conj())
    other = analysis(yeecho, "lab.h5", "--reference", "band_wall.csv", "--config", plasma_config())
    assert "sign of Q is -" in other["said"]
    assert_same(other["profile/x"][good], stored["profile/x"][good])
    with pytest.raises(api.InputError, match="unequal length"):
        api.signal(burst[0][0], [burst[1][0], burst[1][1, :-1]])
    with pytest.raises(api.InputError, match=r"^signal 1: .* unit"):
        api.analyze(api.signal(burst[0] / 1e9, burst[1]), config=plasma_config())


@pytest.mark.parametrize("chirps", [1, 2, 12])
@pytest.mark.parametrize("has_q", [True, False])
def test_pure_noise_is_refused(yeecho, chirps, has_q):
    for seed, cutoff in enumerate(["O", "right", "left"]):
        noise = np.random.default_rng(seed).normal(size=(chirps, 2000, 2)) @ [1, 1j * has_q]
        save_table(yeecho.folder / "s.csv", np.linspace(*BANDS[cutoff], 2000), noise)
        arguments = ["s.csv", "--config", plasma_config(cutoff), "-o", "a.h5"]
        yeecho.refuses("analyze", *arguments, saying=["s.csv", "no echo above its noise"])


def test_noise_beside_a_fixed_reflection_is_refused(yeecho):
    config = burst_config()
    frequency, wall = recorded(yeecho, wall_config(config))
    save_table(yeecho.folder / "wall.csv", frequency, wall)
    line = np.exp(2j * np.pi * np.sqrt(frequency**2 - 14e9**2) / C)
    noise = np.random.default_rng(0).normal(size=(12, frequency.size, 2)) @ [0.2, 0.2j]
    save_table(
        yeecho.folder / "s.csv",
        frequency,
        (2 * line * np.exp(2e-10j * np.pi * frequency)).conj() + noise,
    )
    save_table(yeecho.folder / "noise.csv", frequency, noise[:1])
    common = ["--config", plasma_config(), "-o", "a.h5"]
    yeecho.refuses("analyze", "s.csv", "--reference", "wall.csv", *common, saying=["no echo above"])
    yeecho.refuses(
        "analyze", "s.csv", "--reference", "noise.csv", *common, saying=["noise.csv", "only noise"]
    )


def test_bad_measurements_are_refused(yeecho):
    frequency, iq = recorded(yeecho, burst_config("right", chirps=2))
    config, table = plasma_config("right"), yeecho.folder / "s.csv"

    def refuses(*more, saying, config=config):
        yeecho.refuses("analyze", "s.csv", "--config", config, *more, "-o", "a.h5", saying=saying)

    for scale, unit in ((1e-9, "Hz"), (1, "GHz"), (1e-9, "MHz")):
        save_table(table, scale * frequency, iq, f"chirp,frequency [{unit}],I,Q")
        refuses(saying=["s.csv", "unit of the frequency"])
    save_table(table, frequency, iq, "chirp,frequency,I,Q")
    refuses(saying=["line 1", "no unit"])
    save_table(table, frequency, iq)
    yeecho.refuses("analyze", "s.csv", "-o", "a.h5", saying=["s.csv", "--config"])
    refuses(config=plasma_config("right", field=0), saying=["magnetic_field_T", "X-mode"])
    refuses("--cutoff", "left", config=plasma_config(), saying=["--cutoff", "O mode"])
    refuses("--reference-distance", "0.3", saying=["--reference"])
    refuses(
        "--reference", "s.csv", "--set", "grid.far_end=absorber", saying=["--reference-distance"]
    )
    table.write_text("".join(table.read_text().splitlines(keepends=True)[:-5]))
    refuses(saying=["unequal length"])


def test_the_left_hand_cutoff_of_a_clean_pulse(yeecho):
    yeecho("run", ROOT / "tests/reference/analysis/left_hand_cutoff.json")
    found = analysis(yeecho, "result.h5")
    assert found["@cutoff"] == "left"
    assert_close(found["profile/x"], found["profile/x_true"], atol=2e-4)  # As for any clean signal.
    assert "[other_cutoff]" in analysis(yeecho, "result.h5", "--cutoff", "right")["said"]


def test_a_step_is_right_or_flagged(yeecho):
    yeecho("run", ROOT / "tests/reference/analysis/step_flagged_good.json")
    found = analysis(yeecho, "result.h5")
    good = found["profile/flag"] == 0
    assert_close(found["profile/x"][good], found["profile/x_true"][good], atol=1e-3)
    assert_same(np.isfinite(found["profile/x"]), good)


@pytest.mark.parametrize("low", [38e9, 39.6e9, 40.2e9, 40.4e9, 40.6e9, 41e9])
def test_a_clean_band_may_hold_the_first_fringe(yeecho, low):
    source = json.dumps({"type": "pulse", "polarization": "X", "band_hz": [low, 78e9]})
    yeecho(
        "run",
        ROOT / "configs/swept_x_mode.json",
        "--set=solver=frequency",
        f"--set=source={source}",
    )
    found = analysis(yeecho, "result.h5")
    error = abs(found["profile/x"] - found["profile/x_true"])
    assert (
        error[(found["profile/frequency"] > 41e9) & (found["profile/density_true"] > 1e18)].max()
        < 2e-4
    )  # As for any clean signal.
    good = found["profile/flag"] == 0
    assert np.all(error[good] < 2 * found["profile/x_error"][good])


def real_chirps(field=1.661, which=slice(None)):
    if not MEASURED.is_dir():
        pytest.skip(f"there is no {MEASURED}")
    raw = pytest.importorskip("scipy.io").loadmat(MEASURED / "raw_xmode_burst.mat")
    config = {
        "grid": {"length_m": 0.5},
        "plasma": {"magnetic_field_T": {"z": f"{field} * 2.2 / (2.2 - x)"}},
        "source": {"polarization": "X"},
    }
    return api.analyze(api.signal(raw["frequency"].ravel(), raw["signal"][which]), config=config)


def test_a_wrong_field_never_narrows_the_bars_of_real_chirps():
    bars = [float(real_chirps(1.661 * more).profile.x_error.median()) for more in (1, 1.005)]
    with pytest.warns(api.YeechoWarning, match="wrong_field"):
        wrong = real_chirps(1.661 * 1.02)
    assert wrong.attrs["first_fringe_hz"] == pytest.approx(46.55e9, abs=0.2e9)  # As below.
    assert bars[0] < bars[1] < wrong.profile.x_error.median()


@pytest.mark.filterwarnings("ignore::yeecho.YeechoWarning")
def test_each_real_chirp_alone_agrees_with_the_burst():
    burst = real_chirps().profile
    for chirp in range(10):
        alone = real_chirps(which=chirp).profile
        off = (abs(alone.x - burst.x) / alone.x_error).dropna("frequency")
        assert off.size > 0.6 * burst.x.count()  # The rest fades.
        assert np.mean(off < 2) > 0.9


def test_real_chirps_give_what_two_other_reductions_found():
    found = real_chirps()
    expected = json.loads((MEASURED / "expected.json").read_text())
    # Those two differ by 0.15 ns and 1.2 mm, and a fringe that is 0.2 GHz off moves all by 5 mm.
    assert found.attrs["first_fringe_hz"] == pytest.approx(expected["first_fringe_hz"], abs=0.2e9)
    delay = found.delay.group_delay.interp(frequency=expected["frequency_hz"]).values
    assert rms(delay - expected["delay_s"]) < 0.22e-9
    places = found.profile.x.interp(frequency=[50e9, 54e9, 58e9, 62e9])
    assert_close(places, expected["x_m_at_50_54_58_62_ghz"], atol=5e-3)
