"""The Python package gives what the program gives."""

import copy
import gc
import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from package import CPU, FOLDER, api
from program import SEED, assert_same, cw, ensemble, pulse, signal_of
from shots import Circles


def test_a_run_equals_the_programs(yeecho):
    config = pulse(description="Größe $x$ 😀", output={"snapshots": 3})
    yeecho("run", config)
    expected, data = yeecho.read(), api.run(config, **CPU)
    assert data.kind == "result"
    assert data.config["description"] == config["description"]
    assert data.attrs["dt_s"] == expected["@dt_s"]
    assert data.warnings == []
    assert data.snapshots.By.dims == ("time", "x_half")
    for name in ("Ex", "Ey", "Ez", "By", "Bz", "time"):
        assert_same(data.snapshots[name], expected[f"snapshots/{name}"])
    assert_same(data.reflection.co, signal_of(expected, "reflection"))
    assert "co_re" not in data["reflection"]
    assert api.run(data.config, **CPU).reflection.identical(copy.copy(data).reflection)
    with pytest.raises(AttributeError, match="receiver.*reflection"):
        _ = data.receiver


def test_numpy_tables_and_overrides():
    x = np.linspace(0.05, 0.15, 11)
    table = {"x_m": x, "values": 3e20 * (x - 0.05), "interpolation": "linear"}
    config = pulse(plasma={"density_m3": table}, grid={"cells": np.int32(751)})
    data = api.run(config, overrides={"output.frequencies_hz": np.array([25e9])}, **CPU)
    assert data.reflection.frequency.values.tolist() == [25e9]
    assert data.plasma.density.sel(x=0.1, method="nearest") == pytest.approx(1.5e19)

    # A linear ramp reflects the wave where n = 0.0124 f². The wave takes twice as long as light.
    cutoff = api.cutoffs(config).isel(frequency=0)
    depth = 0.01240443 * 20e9**2 / 3e20
    # The constant has seven digits. The delay is integrated numerically up to a singular end.
    assert cutoff.x == pytest.approx(0.05 + depth, abs=1e-7)
    assert cutoff.group_delay == pytest.approx((0.1 + 4 * depth) / 299792458, rel=1e-4)
    assert api.cutoffs(config, overrides={"plasma.density_m3": 0}).x.isnull().all()


def test_paths_stay_paths(yeecho, monkeypatch):
    monkeypatch.chdir(yeecho.folder)
    yeecho.command(cw())
    name = "-o $(a) 'b'.h5"
    os.rename("case.json", "--force")
    data = api.run("--force", name, **CPU)
    assert yeecho.files() == ["--force", name]
    assert np.isfinite(data.receiver.co).all()
    assert api.open(name).receiver.co.identical(data.receiver.co)
    with pytest.raises(api.InputError, match="force"):
        api.run(cw(), name, **CPU)
    assert "reflection" in api.run(pulse(), name, force=True, **CPU)


def test_a_sweep_can_be_selected_from():
    data = api.sweep(ensemble(3), **CPU)
    assert data.kind == "sweep"
    assert data.reflection.co.dims == ("case", "frequency")
    assert data.cases.status.values.tolist() == ["complete"] * 3
    one = api.run(ensemble(3), overrides={"sweep": None, SEED: 2}, **CPU)
    picked = data.reflection.set_xindex(SEED).sel({SEED: 2})
    assert_same(picked.co, one.reflection.co)


def test_a_temporary_file_lasts_as_long_as_its_data():
    data = api.run(pulse(), **CPU)
    path, reflection = data.path, data.reflection
    assert path.exists()
    del data
    gc.collect()
    assert not path.parent.exists()
    assert (abs(reflection.co) > 0.99).all()  # A lossless cutoff reflects everything.


def test_errors_and_warnings_are_the_programs(monkeypatch):
    with pytest.raises(api.InputError, match='did you mean "density_m3"'):
        api.run(pulse(plasma={"densty_m3": 1}), **CPU)
    with pytest.raises(TypeError, match="cannot hold"):
        api.run(pulse(plasma={"density_m3": lambda x: x}), **CPU)
    with pytest.warns(api.YeechoWarning, match="cutoff"):
        api.run(pulse(parameters={"n0": 1e19}), **CPU)
    with pytest.raises(api.RunError, match="GPU"):
        api.run(pulse(), device=999)
    monkeypatch.setenv("YEECHO", "/no/such/program")
    with pytest.raises(api.RunError, match="/no/such/program"):
        api.run(pulse())


@pytest.mark.filterwarnings("error::yeecho.YeechoWarning")
def test_an_ignored_warning_is_kept_but_not_issued():
    data = api.run(pulse(plasma={"density_m3": 0}, ignore_warnings=["no_cutoff"]), **CPU)
    assert [line.split()[-1] for line in data.warnings] == ["[no_cutoff]"]


def test_other_files_are_refused(yeecho):
    yeecho("run", pulse())
    whole, other = yeecho.folder / "result.h5", yeecho.folder / "other.h5"

    def refused(saying):
        with pytest.raises(api.InputError, match=saying):
            api.open(other)

    refused("No such file")
    other.write_bytes(whole.read_bytes()[:-1000])
    refused("cut short")
    h5py.File(other, "w").close()
    refused("not a yeecho file")
    shutil.copy(whole, other)
    with h5py.File(other, "a") as file:
        file.attrs["format_version"] = 2
    refused("has format 2")


def test_the_package_finds_its_own_program():
    environment = {key: value for key, value in os.environ.items() if key != "YEECHO"}
    script = "import yeecho.program; print(yeecho.program.find_program())"
    found = subprocess.check_output(
        [sys.executable, "-B", "-c", script], env={**environment, "PYTHONPATH": FOLDER}, text=True
    )
    assert found.strip() == str(FOLDER.parents[2] / "bin/yeecho")


def test_import_shot_and_long_cutoffs(tmp_path):
    machine = Circles()
    (tmp_path / "g").write_text(machine.geqdsk(f=np.zeros_like))
    (tmp_path / "p").write_text(machine.table())
    files = {"equilibrium": tmp_path / "g", "profiles": tmp_path / "p"}
    with pytest.warns(api.YeechoWarning, match="no_toroidal_field"):
        api.import_shot(tmp_path / "c.json", **files, band=(30e9, 40e9))
    assert api.cutoffs(tmp_path / "c.json").frequency[-1] == 40e9
    (tmp_path / "g").write_text(machine.geqdsk())
    config = api.import_shot(**files, polarization="X", cutoff="left", antenna_r=2.4)
    machine.check(config)
    found = api.cutoffs(config, long=True)
    assert set(found.cutoff.values) == {"left"}
    assert (found.R == 2.4 - found.x).all()
    with pytest.raises(api.InputError, match="is HDF5"):
        api.import_shot(imas=api.run(pulse(), tmp_path / "r.h5", **CPU).path)


def test_every_command_has_its_function(yeecho):
    listed = yeecho("--help").stdout.lower().split("subcommands:")[1]
    commands = re.findall(r"^  (\w+) ", listed, re.MULTILINE)
    assert len(commands) >= 11
    assert {name.replace("import", "import_shot") for name in commands} <= set(api.__all__)


def test_check_verify_and_devices(yeecho):
    summary = api.check(pulse(), **CPU)
    assert summary["grid"].startswith("751 cells")
    assert str(summary).splitlines()[0] == yeecho("check", pulse()).stdout.splitlines()[0]
    assert api.devices() == yeecho("devices").stdout.splitlines()
    data = api.run(pulse(), **CPU)
    # The two checks differ by the run's own frequency-domain solution, and verify has two digits.
    assert api.verify(data) == pytest.approx(data.attrs["verified_error"], rel=0.2)
    with pytest.raises(api.RunError, match="above the tolerance"):
        api.verify(data, tolerance=1e-9)


@pytest.mark.parametrize("terminal", [False, True])
def test_a_long_call_shows_its_progress(monkeypatch, capsys, terminal):
    monkeypatch.setattr("yeecho.progress.QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    api.sweep(ensemble(400), **CPU)
    said = capsys.readouterr().err
    assert re.search(r"yeecho sweep \[[# ]+\] +\d+%", said)
    assert said.endswith("\r" if terminal else "\n")
    monkeypatch.setenv("YEECHO_PROGRESS", "off")
    api.sweep(ensemble(400), **CPU)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("name", ["back\\slash.h5", os.fsdecode("größe.h5".encode("latin-1"))])
def test_any_file_name_opens_and_draws(tmp_path, name):
    data = api.run(pulse(), tmp_path / name, **CPU)
    assert api.open(tmp_path / name).reflection.identical(data.reflection)
    api.plot(tmp_path / name, tmp_path / "figure.svg")
    assert ElementTree.parse(tmp_path / "figure.svg").getroot().tag.endswith("svg")
