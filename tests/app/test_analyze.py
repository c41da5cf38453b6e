"""From a plasma to its signal and back."""

import json
import shutil

import h5py
import numpy as np
import pytest
import xarray as xr
from program import (
    SEED,
    SHARED,
    TURBULENCE,
    assert_close,
    assert_same,
    cw,
    ensemble,
    pulse,
    signal_of,
)

C = 299792458.0
MILLIMETRE = 1e-3  # What the inversion promises.
REFERENCE = SHARED / "reference"


def analysis_of(yeecho, config, *options):
    yeecho("sweep" if "sweep" in config else "run", config, "-o", "result.h5", "--force")
    yeecho("analyze", "result.h5", "-o", "analysis.h5", "--force", *options)
    return yeecho.read("analysis.h5")


def dense(**sections):
    return pulse(output={"frequencies_hz": None, "snapshots": 0}, **sections)


def chirp(band, **sections):
    return dense(source={"type": "fmcw", "band_hz": band, "sweep_time_s": 1e-7}, **sections)


def pedestal_cutoff(frequency):
    return 0.09 + 0.012 * np.arctanh(2 * (frequency / 8.978663) ** 2 / 3e19 - 1)


def inner(frequency):
    """All but the band's outer 5%."""
    return np.abs(frequency - frequency.mean()) <= 0.45 * np.ptp(frequency)


@pytest.mark.parametrize("source", ["pulse", "fmcw"])
@pytest.mark.parametrize("name", ["o_ramp", "x_ramp", "diiid_158115_o", "diiid_158115_x"])
def test_reference_cutoffs_within_a_millimetre(yeecho, name, source):
    if not REFERENCE.is_dir():
        pytest.skip(f"there is no {REFERENCE}")
    config = json.loads((REFERENCE / f"{name}.json").read_text())
    config["grid"] = {**config.get("grid", {}), "cells": "auto", "phase_tolerance_rad": 0.1}
    config["output"] = {"snapshots": 0}
    if source == "fmcw":
        config["source"].update(type="fmcw", sweep_time_s=3e-7)
    found = analysis_of(yeecho, config)
    judged = inner(found["profile/frequency"]) | (source == "pulse")
    assert len(judged) == 201
    assert np.abs(found["profile/x"] - found["profile/x_true"])[judged].max() < MILLIMETRE


def test_ringing_behind_a_hump_spoils_no_layer_of_a_chirp(yeecho):
    # The hump ends the profile at 56.8 GHz, give or take 1% for the turbulence.
    config = {
        "solver": "frequency",
        "grid": {"length_m": 0.2, "cells": 2001},
        "plasma": {
            "density_m3": "4e19*exp(-((x-0.08)/0.025)^2)+3e19*(1+tanh((x-0.16)/0.015))",
            "fluctuations": [
                {"type": "turbulence", "rms": 0.02, "correlation_length_m": 0.008, "seed": 1}
            ],
        },
        "source": {"type": "fmcw", "band_hz": [45e9, 65e9], "sweep_time_s": 1e-6},
        "output": {"plasma": True},
        "sweep": {SEED: [3, 8, 40]},
    }
    found = analysis_of(yeecho, config)
    assert np.isfinite(found["profile/x"][:, 1:100]).all()  # Up to 55 GHz.
    # The last layers lie on the flat top, where the wave tunnels a wavelength of 5 mm.
    assert np.nanmax(abs(found["profile/x"] - found["profile/x_true"])) < 5 * MILLIMETRE


@pytest.mark.parametrize("band", [[20e9, 30e9], [30e9, 20e9]])
def test_chirp_agrees_with_pulse(yeecho, band):
    expected = analysis_of(yeecho, dense())["delay/group_delay"]
    found = analysis_of(yeecho, chirp(band))
    frequency, delay = found["delay/frequency"], found["spectrogram/delay"]
    kept = inner(frequency)
    # Giving each delay to the launched frequency would be off by 5e-13 s and more.
    assert_close(found["delay/group_delay"][kept], expected[kept], atol=2e-13)
    assert np.abs(found["profile/x"] - pedestal_cutoff(frequency))[kept].max() < MILLIMETRE
    assert np.isfinite(found["spectrogram/power"][kept]).all()
    ridge = delay[found["spectrogram/power"].argmax(axis=1)]
    # The ridge is known to one step of the delay axis.
    assert np.abs(ridge - expected)[kept].max() < delay[1]


def test_profile_follows_the_echo_and_not_the_stored_plasma(yeecho):
    yeecho("run", dense())
    with h5py.File(yeecho.folder / "result.h5", "r+") as file:
        x, density = file["plasma/x"][()], file["plasma/density"][()]
        edge = pedestal_cutoff(20e9) + 5e-4
        file["plasma/density"][...] = np.interp(np.minimum(x, edge + (x - edge) / 4), x, density)
    summary = yeecho("analyze", "result.h5", "-o", "analysis.h5").stdout
    found = yeecho.read("analysis.h5")
    # One cell.
    assert np.abs(found["profile/x"] - pedestal_cutoff(found["profile/frequency"])).max() < 2e-4
    error = np.abs(found["profile/x"] - found["profile/x_true"]).max()
    assert error > 10 * MILLIMETRE
    assert f"{1e3 * error:.2f} mm at most" in summary


def test_blind_and_cold_starts(yeecho):
    ramp = {"density_m3": "2e20 * max(x - 0.05, 0)", "temperature_eV": 5000}
    config = dense(plasma=ramp, antenna={"r_m": 2})
    blind = analysis_of(yeecho, config, "--edge", 0.05)
    assert blind["@edge_m"] == 0.05
    assert np.abs(blind["profile/x"] - blind["profile/x_true"]).max() < MILLIMETRE
    assert_close(blind["profile/R"], 2 - blind["profile/x"])
    cold = analysis_of(yeecho, config, "--cold")
    theta = 5000 / 510998.95
    mass = 1 / (1 - 2.5 * theta + 55 / 8 * theta**2 - 165 / 8 * theta**3)  # The O cutoff's series.
    # The mass is uniform, so only the search for the cutoff between two nodes adds an error.
    assert_close(cold["profile/density"] * mass, cold["profile/density_true"], rtol=1e-5)
    warning = yeecho("analyze", "result.h5", "-o", "deep.h5", "--edge", 0.14).stderr
    assert "--edge" in warning
    assert np.isnan(yeecho.read("deep.h5")["profile/x"]).all()


def test_unseen_layers_are_flagged(yeecho):
    found = analysis_of(yeecho, dense(plasma={"density_m3": "8e18 / cosh((x - 0.08) / 0.02)^2"}))
    with h5py.File(yeecho.folder / "analysis.h5") as file:
        flag = file["profile/flag"].attrs
        names = flag["flag_meanings"].decode().split()
        meanings = dict(zip(flag["flag_values"], names, strict=True))
    assert [meanings[value] for value in found["profile/flag"][[0, -1]]] == ["good", "no_echo"]
    np.testing.assert_array_equal(np.isnan(found["profile/x"]), found["profile/flag"] != 0)
    assert np.isnan(found["profile/x"][found["profile/frequency"] > 25.5e9]).all()  # The peak.


def test_an_approaching_plasma_raises_the_frequency(yeecho):
    found = analysis_of(yeecho, cw(1e-7, plasma={"displacement_m": "-2e5 * t"}))
    frequency = found["spectrum/frequency"]
    power = found["spectrum/power"]
    doppler = 2 * 2e5 / C * found["spectrum/launched_frequency"]
    # The receiver's error of 1e-3 moves the mean by less than that share of it.
    assert_close(power @ frequency / power.sum(axis=1), doppler, rtol=5e-3)


def test_a_vibrating_plasma_has_its_phase_spectrum_and_correlation(yeecho):
    found = analysis_of(yeecho, cw(2e-7, plasma={"displacement_m": "1e-4 * cos(2*pi*5e7*t)"}))
    frequency, power = found["spectrum/frequency"], found["spectrum/phase_power"]
    step = frequency[1] - frequency[0]
    swing = 4 * np.pi * found["spectrum/launched_frequency"] / C * 1e-4
    # Ten periods leave the window and the trend a percent.
    assert_close(power.sum(axis=1) * step, swing**2 / 2, rtol=0.02)
    # A peak is known to one step of the frequency axis.
    assert_close(np.abs(frequency[power.argmax(axis=1)]), 5e7, atol=step)
    # A rigid motion gives 1. The trend that is removed and the receiver's error take a little.
    assert found["correlation/phase_correlation"][0, 1] > 0.99
    at_the_start = pedestal_cutoff(np.array([22e9, 28e9])) + 1e-4
    # A straight line between nodes misses the cutoff by dx² / (8 × 0.006 m) at most.
    assert_close(found["correlation/x_cutoff"], at_the_start, atol=1e-6)


def test_a_static_plasma_has_no_correlation(yeecho):
    found = analysis_of(yeecho, cw())
    assert np.isnan(found["correlation/correlation"]).all()
    assert "does not change" in found["warnings"]


def test_ensembles_average_over_seeds_alone(yeecho):
    config = ensemble(6)
    config["sweep"]["parameters.n0"] = [3e19, 4e19]
    found, result = analysis_of(yeecho, config), yeecho.read()
    assert "profile/x" not in found
    assert_same(found["delay/group_delay"], result["reflection/group_delay"])
    group = xr.load_dataset(yeecho.folder / "analysis.h5", group="ensemble")
    assert list(group["parameters.n0"]) == [3e19, 4e19]
    assert list(group.cases) == [6, 6]
    for k in range(2):
        echo, phase = signal_of(result, "reflection")[k::2], result["reflection/phase"][k::2]
        # These are the same sums in another order, so they differ only by rounding.
        assert_close(group.coherent_power[k], np.abs(echo.mean(axis=0)) ** 2)
        assert_close(group.phase_rms[k], phase.std(axis=0))
        assert_close(group.correlation[k], np.abs(np.corrcoef(echo.T)))
        assert_close(group.phase_correlation[k], np.corrcoef(phase.T))


def test_a_sweep_of_mixed_cases_equals_its_runs(yeecho):
    sources = [dense()["source"], chirp([20e9, 28e9])["source"], cw()["source"]]
    base = dense(plasma={"fluctuations": [TURBULENCE]}, duration_s=1e-7)
    base["output"]["plasma"] = True
    found = analysis_of(yeecho, {**base, "sweep": {"source": sources, SEED: [1, 2]}})
    assert found["@source_type"] == "cw, fmcw, pulse"
    assert found["ensemble/frequency_by_group"].shape == (3, 201)
    assert np.isfinite(found["ensemble/phase_rms"][:, :2]).all()
    for group in ["delay", "profile", "spectrum", "spectrogram", "correlation", "ensemble"]:
        assert xr.load_dataset(yeecho.folder / "analysis.h5", group=group).data_vars
    for k, path in enumerate(["profile/x", "profile/x", "spectrum/power"]):
        alone = analysis_of(yeecho, {**base, "source": sources[k]})
        assert np.isfinite(alone[path]).mean() > 0.95  # The end of a chirp has no echo.
        np.testing.assert_array_equal(found[path][2 * k], alone[path])


def test_a_replayed_file_is_not_needed(yeecho):
    with h5py.File(yeecho.folder / "frames.h5", "w") as file:
        file["x"], file["t"], file["dn"] = [0.0, 0.15], [0.0, 1e-6], np.full((2, 2), 0.01)
    term = {"type": "file", "path": "frames.h5", "x_m": "x", "time_s": "t", "relative": "dn"}
    yeecho("run", dense(plasma={"fluctuations": [term]}))
    (yeecho.folder / "frames.h5").unlink()
    assert "201 of 201" in yeecho("analyze", "result.h5", "-o", "analysis.h5").stdout


def test_files_that_cannot_answer(yeecho):
    def refused(name, *options, saying):
        yeecho.refuses("analyze", name, "-o", "new.h5", *options, saying=[saying])

    folder = yeecho.folder
    analysis_of(yeecho, pulse())
    refused("case.json", saying="not an HDF5")
    refused("analysis.h5", saying="is an analysis")
    refused("result.h5", "--edge", 15, saying="off the grid")
    refused("result.h5", "--edge", "nan", saying="--edge")
    yeecho.refuses("analyze", "result.h5", "-o", "result.h5", "--force", saying=["also the input"])
    h5py.File(folder / "foreign.h5", "w").close()
    refused("foreign.h5", saying="not a yeecho result")
    (folder / "short.h5").write_bytes((folder / "result.h5").read_bytes()[:20000])
    refused("short.h5", saying="cut short")
    shutil.copy(folder / "result.h5", folder / "edited.h5")
    with h5py.File(folder / "edited.h5", "r+") as file:
        del file["reflection/phase"]
        file["reflection/phase"] = [1.0]
    refused("edited.h5", saying="is damaged: /reflection/phase")
    with h5py.File(folder / "edited.h5", "r+") as file:
        del file["reflection"]
        file.attrs["status"] = "interrupted"
    refused("edited.h5", saying="interrupted")
    yeecho("run", pulse(output={"plasma": False}), "-o", "bare.h5")
    refused("bare.h5", "--cold", saying="output.plasma")
    yeecho("run", cw(), "-o", "cw.h5")
    refused("cw.h5", "--edge", 0.05, saying="cw source")
