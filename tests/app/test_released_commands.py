"""Every subcommand, flag and exit status of releases 0.1.0 and 0.2.0 keeps its meaning."""

import io
import json
import re

import numpy as np
import pytest
from program import assert_close, wait_until
from releases import CASES, FROZEN

PULSE, COMB, SEEDS, BURST = (CASES / f"{name}.json" for name in ("pulse", "comb", "seeds", "burst"))
COMMANDS = ["run", "check", "verify", "sweep", "analyze", "import", "cutoffs", "plot", "devices"]
COMMANDS += ["fit", "export"]
SOLVER_FLAGS = ["--backend", "reference", "--precision", "double", "--threads", 2]


def test_help_version_and_devices(yeecho):
    for command in COMMANDS:
        assert command in yeecho("--help").stdout
        assert "--quiet" in yeecho(command, "--help").stdout
    assert yeecho("-h").stdout
    assert re.fullmatch(r"yeecho \d+\.\d+\.\d+\S*\n", yeecho("--version").stdout)
    assert yeecho("devices").stdout
    yeecho("devices", "-q")


def test_run(yeecho):
    settings = ["--set", "source.band_hz.1=32e9", "--set=plasma.temperature_eV=null"]
    assert yeecho("run", PULSE, *settings, *SOLVER_FLAGS).stdout
    result = yeecho.read("result.h5")
    assert (result["@backend"], result["@precision"]) == ("reference", "double")
    assert json.loads(result["config"])["source"]["band_hz"][1] == 32e9
    assert not result["plasma/temperature"].any()
    yeecho("run", PULSE, status=2)
    flags = ["--output", "result.h5", "--force", "--backend", "auto", "--precision", "single"]
    assert yeecho("run", "-", *flags, "--quiet", input=PULSE.read_text()).stdout == ""
    assert yeecho.read("result.h5")["@precision"] == "single"


def test_run_without_a_config(yeecho):
    yeecho("run", "-q", "-o", "example.h5", "--set", "grid.cells=3001")
    assert yeecho.read("example.h5")["reflection/frequency"][[0, -1]].tolist() == [50e9, 65e9]


@pytest.mark.parametrize("config", [PULSE, SEEDS], ids=["case", "sweep"])
def test_check(yeecho, config):
    assert yeecho("check", config, "--set", "grid.order=4", *SOLVER_FLAGS).stdout
    assert yeecho("check", "-", "-q", input=config.read_text()).stdout == ""
    yeecho("check", config, "--set", "grid.no_such_key=1", status=2)
    assert yeecho.files() == []


def test_verify(yeecho):
    yeecho("run", PULSE)
    assert yeecho("verify", "result.h5").stdout
    assert yeecho("verify", "result.h5", "--tolerance", 0.01, "--quiet").stdout == ""
    yeecho("verify", "result.h5", "--tolerance", 1e-12, status=1)
    yeecho("verify", "missing.h5", status=2)


def test_sweep(yeecho):
    sweep = ["sweep", SEEDS, "--set", "sweep.parameters.level=[0.01]", *SOLVER_FLAGS]
    assert yeecho(*sweep, "-o", "scan.h5", "--shard", "0/2", "--quiet").stdout == ""
    assert yeecho.files() == ["scan.h5.parts"]
    yeecho(*sweep, "--output", "scan.h5")
    assert yeecho.files() == ["scan.h5"]
    assert list(yeecho.read("scan.h5")["cases/parameters.level"]) == [0.01] * 4
    yeecho(*sweep, "-o", "scan.h5", status=2)
    yeecho("sweep", "-", "-o", "scan.h5", "--force", input=SEEDS.read_text())
    assert list(yeecho.read("scan.h5")["cases/grid.cells"]) == [361, 361, 401, 401]


def test_overrides_from_a_file_and_the_kind_of_a_config(yeecho):
    (yeecho.folder / "keys.txt").write_text("# A comment.\ntime_segments=1\n")
    assert yeecho("check", SEEDS, "--kind").stdout == "sweep\n"
    assert yeecho("check", COMB, "--kind").stdout == "run\n"
    assert yeecho("check", COMB, "--kind", "--set-from", "keys.txt").stdout == "unbroken run\n"


def test_a_burst_from_its_shards_to_a_fit(yeecho):
    yeecho("run", BURST, "--shard", "1/2")
    assert yeecho.files() == ["result.h5.parts"]
    yeecho("run", BURST)
    wall = [
        "--set=plasma.density_m3=0",
        "--set=plasma.fluctuations=null",
        "--set=grid.far_end=wall",
    ]
    yeecho("run", BURST, *wall, "-o", "wall.h5")
    reference = ["--reference", "wall.h5", "--reference-distance", 0.08, "--q-sign", "+"]
    yeecho("analyze", "result.h5", "--config", BURST, *reference, "-o", "analysis.h5")
    fit = ["fit", "analysis.h5", "--config", BURST, "--set", "parameters.height=2.9e19"]
    assert "height" in yeecho(*fit, "--free", "height", "--omit", 25e9, 26e9, "-o", "fit.h5").stdout
    assert yeecho.read("fit.h5")["@kind"] == "fit"
    yeecho(*fit, "--knots", 5, "-o", "fit.h5", "--force")


def test_export(yeecho):
    pytest.importorskip("imas")
    pytest.importorskip("package")
    yeecho("run", PULSE)
    yeecho("export", "result.h5", "-o", "ids.nc", "--set", "antenna.z_m=0", "--dd-version", "4.0.0")
    assert (yeecho.folder / "ids.nc").read_bytes().startswith(b"\x89HDF")


def test_analyze(yeecho):
    yeecho("run", PULSE)
    assert yeecho("analyze", "result.h5", "-o", "analysis.h5").stdout
    yeecho("analyze", "result.h5", "-o", "analysis.h5", status=2)
    flags = ["--output", "analysis.h5", "--force", "--edge", 0.03, "--cold", "--quiet"]
    assert yeecho("analyze", "result.h5", *flags).stdout == ""
    found = yeecho.read("analysis.h5")
    assert (found["@edge_m"], found["@cold"]) == (0.03, 1)


def test_cutoffs(yeecho):
    ramp = ["--set", "plasma.density_m3=1.8e20 * max(x - 0.03, 0)", "--set", "grid.cells=401"]
    printed = yeecho("cutoffs", "-", *ramp, "-q", input=(CASES / "auto.json").read_text()).stdout
    assert printed.splitlines()[0] == "frequency_hz,x_m,group_delay_s"
    frequency, x, delay = np.loadtxt(io.StringIO(printed), delimiter=",", skiprows=1).T
    assert_close(frequency, np.linspace(20e9, 30e9, 33), rtol=1e-9)  # Ten digits.
    depth = 0.01240443 * frequency**2 / 1.8e20
    depth[depth > 0.05] = np.nan  # The cutoff lies beyond the grid.
    assert 0 < np.isnan(depth).sum() < 33
    # A hundredth of the shortest wavelength, and the project's accuracy in a delay. NaN must match.
    np.testing.assert_allclose(x, 0.03 + depth, rtol=0, atol=1e-4)
    np.testing.assert_allclose(delay, (0.06 + 4 * depth) / 299792458, rtol=0, atol=2e-12)


def test_long_cutoffs(yeecho):
    heading, first, *_ = yeecho("cutoffs", PULSE, "--long").stdout.splitlines()
    assert heading == "frequency_hz,x_m,group_delay_s,cutoff,r_m,density_m3,cyclotron_loss_db"
    frequency, x, _, cutoff, radius, *_ = first.split(",")
    assert (frequency, cutoff) == ("20000000000", "O")
    assert_close(float(x) + float(radius), 2.2, rtol=1e-15)


@pytest.mark.parametrize("profiles", ["flux.csv", "profiles.pfile", "input.gacode"])
def test_import(yeecho, profiles):
    folder = FROZEN / "import"
    files = ["--equilibrium", folder / "circular.geqdsk", "--profiles", folder / profiles]
    assert yeecho("import", *files, "-o", "shot.json").stdout
    yeecho("import", *files, "-o", "shot.json", status=2)
    antenna = ["--side", "inboard", "--antenna-r", 0.32, "--antenna-z", 0, "--sol-decay", 0.005]
    yeecho("import", *files, "--polarization", "X", "--cutoff", "right", "-o", "right.json")
    source = ["--polarization", "X", "--band", 8e9, 12e9]
    output = ["--output", "shot.json", "--force", "--quiet"]
    assert yeecho("import", *files, *antenna, *source, *output).stdout == ""
    config = json.loads(re.sub(r"(?m)^ *//.*$", "", (yeecho.folder / "shot.json").read_text()))
    assert {"r_m": 0.32, "z_m": 0, "side": "inboard"}.items() <= config["antenna"].items()
    assert (config["source"]["polarization"], config["source"]["band_hz"]) == ("X", [8e9, 12e9])
    table = config["plasma"]["density_m3"]
    # One decay length outside the separatrix, and the axis. Straight lines between the table's
    # rows miss its cubics by under a percent.
    found = np.interp([0.055, 0.18], table["x_m"], table["values"])
    assert_close(found, [3e18 / np.e, 2e19], rtol=0.01)


def test_plot(yeecho):
    pytest.importorskip("package")
    yeecho("run", CASES / "wall.json")
    yeecho("plot", "result.h5")
    assert (yeecho.folder / "figure.png").read_bytes().startswith(b"\x89PNG")
    (yeecho.folder / "old.pdf").write_text("older")
    yeecho("plot", "result.h5", "-o", "old.pdf", status=2)
    assert yeecho("plot", "result.h5", "--output", "old.pdf", "--force", "-q").stdout == ""
    assert (yeecho.folder / "old.pdf").read_bytes().startswith(b"%PDF")


def test_a_failure_has_status_1_and_leaves_a_partial_file(yeecho):
    config = FROZEN.with_name("format_1") / "failed.json"
    yeecho("run", config, "-o", "run.h5", status=1)
    assert "max_density_m3" in yeecho.read("run.partial.h5")["@failure"]
    yeecho("sweep", config, "-o", "scan.h5", "--set", "sweep.parameters.growth=[0, 1]", status=1)
    partial = yeecho.read("scan.partial.h5")
    assert list(partial["cases/status"]) == ["complete", "failed"]
    assert [bool(reason) for reason in partial["cases/failure"]] == [False, True]


@pytest.mark.parametrize(
    ("command", "config"), [("run", PULSE), ("check", PULSE), ("sweep", SEEDS)]
)
def test_a_gpu_that_does_not_exist_has_status_1(yeecho, command, config):
    output = [] if command == "check" else ["-o", "result.h5"]
    yeecho(command, config, *output, "--backend", "cuda", "--device", 999, status=1)


def test_an_interruption_has_status_130(yeecho):
    settings = ["--set=duration_s=1e-3", "--set=output.snapshots=0"]
    frozen = ["--set=plasma.fluctuations=null", "--set=plasma.displacement_m=null"]
    process = yeecho.start("run", COMB, *settings, *frozen)
    try:
        wait_until(yeecho.files, process)
        process.terminate()
        assert process.wait(timeout=60) == 130
    finally:
        process.kill()
