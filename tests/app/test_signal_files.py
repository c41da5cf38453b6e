"""The same chirps give the same delays however they are stored, or a refusal with the cause."""

import os

import h5py
import numpy as np
import pytest
from chirps import burst_config, plasma_config, recorded, save_table
from program import Program, assert_close
from scipy.io import savemat

OPTIONS = "--config", plasma_config(), "-o", "a.h5", "--force"


@pytest.fixture(scope="module")
def chirps(tmp_path_factory):
    frequency, iq = recorded(Program(tmp_path_factory.mktemp("chirps")), burst_config(chirps=2))
    return frequency[0], np.round(iq, 3)  # Packing then loses nothing.


def store(yeecho, chirps, attributes=None, **changes):
    frequency, iq = chirps
    with h5py.File(yeecho.folder / "s.h5", "w") as file:
        for name, values in (
            {"frequency": frequency, "I": iq.real, "Q": iq.imag} | changes
        ).items():
            file[f"signal/{name}"] = values
            file[f"signal/{name}"].attrs.update((attributes or {}).get(name, {}))
    return "s.h5"


def delays(yeecho, name):
    yeecho("analyze", name, *OPTIONS, "--q-sign", "+")
    found = yeecho.read("a.h5")["delay/group_delay"]
    assert np.isfinite(found).mean() > 0.5
    return np.nan_to_num(found)


def test_packing_units_and_shapes(yeecho, chirps):
    frequency, iq = chirps
    expected = delays(yeecho, store(yeecho, chirps))
    packing = {"I": {"scale_factor": 1e-3, "add_offset": 0.5}}
    for changes in (
        {"I": np.round(1e3 * iq.real - 500).astype("i2"), "attributes": packing},
        {"Q": 1e3 * iq.imag, "attributes": {"I": {"units": "V"}, "Q": {"units": "mV"}}},
        {"attributes": {"I": {"units": "ADC steps"}, "Q": {"units": "ADC steps"}}},
        {"frequency": frequency[None, :]},
        {"frequency": frequency[:, None] / 1e9, "attributes": {"frequency": {"Units": "GHz"}}},
    ):
        # Only the rounding of doubles differs, and the delays are some nanoseconds.
        assert_close(delays(yeecho, store(yeecho, chirps, **changes)), expected, rtol=0, atol=1e-16)
    expected = delays(yeecho, store(yeecho, (frequency, iq[0])))
    with h5py.File(yeecho.folder / store(yeecho, (frequency, iq[:1].T)), "r+") as file:
        file.move("signal/Q", "signal/q")
    assert_close(delays(yeecho, "s.h5"), expected, rtol=0, atol=0)


def test_what_is_missing_is_named(yeecho, chirps):
    holed = chirps[1].real.copy()
    holed[1, 7] = -9999
    name = store(yeecho, chirps, {"I": {"_FillValue": -9999.0}}, I=holed)
    yeecho.refuses("analyze", name, *OPTIONS, saying=["/signal/I is missing", "index 7 of row 1"])
    with h5py.File(yeecho.folder / store(yeecho, chirps), "r+") as file:
        del file["signal/Q"]
        file.create_dataset("signal/Q", holed.shape, "f8", chunks=(1, holed.shape[1]))[0] = 1
    yeecho.refuses("analyze", name, *OPTIONS, saying=["/signal/Q", "never written"])
    store(yeecho, chirps, {"I": {"missing_value": "-9999"}}, I=holed)
    yeecho.refuses("analyze", name, *OPTIONS, saying=["/signal/I is missing"])
    store(yeecho, chirps, Q=chirps[1].imag * [[1], [0]])
    yeecho.refuses("analyze", name, *OPTIONS, saying=["row 1 of /signal/Q", "never written"])
    store(yeecho, chirps, I=holed.T, Q=holed.T)
    yeecho.refuses("analyze", name, *OPTIONS, saying=["transpose"])
    with h5py.File(yeecho.folder / store(yeecho, chirps), "r+") as file:
        del file["signal/Q"]
        file["signal/Q"] = h5py.ExternalLink("gone.h5", "Q")
    yeecho.refuses("analyze", name, *OPTIONS, saying=['no dataset "/signal/Q"'])
    store(yeecho, chirps, {"I": {"units": "V"}, "Q": {"units": "dBm"}})
    yeecho.refuses("analyze", name, *OPTIONS, saying=["one unit"])


@pytest.mark.parametrize(
    "name", [b"mixer [\xb0C]", "Т".encode() * 45 + b"a", b"a" + "€".encode() * 70]
)
def test_any_bytes_in_a_name_stay_text(yeecho, chirps, name):
    save_table(yeecho.folder / "plain.csv", *chirps)
    expected = delays(yeecho, "plain.csv")
    header, rows = (yeecho.folder / "plain.csv").read_bytes().split(b"\n", 1)
    file = os.fsdecode(name + b".csv")
    (yeecho.folder / file).write_bytes(header + b"," + name + b"\n" + rows)
    assert_close(delays(yeecho, file), expected, rtol=0, atol=0)
    stored = yeecho.read("a.h5")["warnings"]
    assert "columns not used" in stored
    assert ("\\ufffd" in stored) == (b"\xb0" in name)


def test_a_frequency_with_too_few_digits_is_said_to_repeat(yeecho, chirps):
    frequency, iq = chirps
    rows = zip(
        np.tile(np.repeat(frequency[::2], 2)[: frequency.size - 1], 2),
        iq.real.ravel(),
        strict=False,
    )
    (yeecho.folder / "s.csv").write_text("f [Hz],I\n" + "".join(f"{f},{i}\n" for f, i in rows))
    yeecho.refuses("analyze", "s.csv", *OPTIONS, saying=["the frequency repeats"])


@pytest.mark.parametrize(
    "words",
    [
        ("analyze", "x", *OPTIONS),
        ("analyze", "x", "-o", "a.h5"),
        ("run", "x"),
        ("run", "--set-from", "x"),
        ("run", "--set", "plasma=x"),
        ("verify", "x"),
        ("plot", "x"),
        ("import", "--profiles", "x", "-o", "c.json"),
        ("import", "--imas", "x", "-o", "c.json"),
    ],
)
def test_every_command_names_a_foreign_file(yeecho, words):
    savemat(yeecho.folder / "x", {"I": np.ones(9)}, appendmat=False)
    yeecho.refuses(*words, saying=["x: is a MATLAB file"])
