"""Bad input: exit status 2 before any work, no file, and the place, the value and the way out."""

import json
import re
import subprocess

import h5py
import pytest
from program import cw, ensemble, pulse


@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize(
    ("config", "saying"),
    [
        (pulse(plasma={"temprature_eV": 1}), ["temprature_eV", "temperature_eV"]),
        (pulse(grid={"cells": [751]}), ["grid.cells"]),
        (pulse(plasma={"density_m3": "1e19 * (0.1 - x)"}), ["plasma.density_m3", "x = 0.1"]),
        (pulse(plasma={"density_m3": "1e19 * sqrt(0.1 - x)"}), ["plasma.density_m3", "x = 0.1"]),
        (pulse(grid={"cells": 31}), ["grid.cells", "31", "at least"]),
    ],
    ids=["unknown key", "wrong type", "negative", "not finite", "coarse"],
)
def test_bad_config(yeecho, command, config, saying):
    yeecho.refuses(command, config, saying=["error: case.json: ", *saying])


def test_the_cells_advised_are_enough(yeecho):
    message = yeecho("run", pulse(grid={"cells": 31}), status=2).stderr
    yeecho("run", pulse(grid={"cells": int(re.search(r"at least (\d+)", message)[1])}))


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ('{\n  "grid": {"cells" 751}\n}', ["line 2", "column"]),
        (json.dumps(pulse())[:-1] + ', "grid": {}}', ['"grid"']),
    ],
    ids=["broken", "repeated key"],
)
def test_bad_json(yeecho, text, saying):
    (yeecho.folder / "shot.json").write_text(text)
    yeecho.refuses("run", "shot.json", saying=["shot.json", *saying])


def test_bad_input_is_reported_before_the_gpu_is_asked_for(yeecho):
    no_such_gpu = ["--backend", "cuda", "--device", "99"]
    yeecho.refuses("run", pulse(grid={"cells": 31}), *no_such_gpu, saying=["grid.cells"])
    yeecho.refuses("run", pulse(), "-o", "no/r.h5", *no_such_gpu, saying=["no/r.h5"])


@pytest.mark.parametrize(
    ("arguments", "saying"),
    [
        ([], ["subcommand", "run"]),
        (["rnu"], ["rnu", "--help"]),
        (["run", "missing.json"], ["missing.json"]),
        (["run", "--backend", "gpu"], ["--backend", "gpu", "cuda"]),
        (["run", "--threads", "0"], ["--threads", "0"]),
        (["run", "--set", "grid.cells"], ["grid.cells"]),
        (["check"], ["CONFIG"]),
        (["verify", "r.h5", "--tolerance", "nan"], ["--tolerance", "nan"]),
        (["run", ensemble(2)], ["yeecho sweep"]),
    ],
)
def test_bad_command_line(yeecho, arguments, saying):
    yeecho.refuses(*arguments, saying=saying)


@pytest.mark.parametrize(
    ("output", "saying"),
    [
        ("no/such/r.h5", "folder does not exist"),
        (".", "not a file"),
        ("", "empty"),
        ("case.json/r.h5", "cannot write"),
        ("case.json", "also the input"),
        ("n" * 300 + ".h5", "too long"),
    ],
    ids=["no folder", "folder", "empty", "below a file", "the config", "long"],
)
def test_output_that_cannot_be_written(yeecho, output, saying):
    yeecho.refuses("run", pulse(), "-o", output, "--force", saying=[saying, "-o"])


def test_output_is_replaced_only_by_force(yeecho):
    older = yeecho.folder / "result.h5"
    older.write_text("older")
    yeecho.refuses("run", pulse(), saying=["result.h5", "--force"])
    assert older.read_text() == "older"
    yeecho("run", pulse(), "--force")
    assert yeecho.read()["@status"] == "complete"


@pytest.mark.parametrize("command", ["run", "check"])
def test_output_beyond_the_limit(yeecho, command):
    config = cw(grid={"cells": 400001}, output={"snapshots": 100000})
    yeecho.refuses(command, config, saying=["TB", "output.snapshots"])


LARGE = {"cells": 20_000_000, "length_m": 10}


@pytest.mark.parametrize(
    ("command", "config", "saying"),
    [
        ("run", cw(1.0, grid=LARGE), ["duration_s", "steps"]),
        ("run", pulse(grid=LARGE, output={"sample_rate_hz": 1e18}), ["samples"]),
        ("run", pulse(grid=LARGE, output={"snapshots": 100000}), ["80 TB"]),
        ("check", ensemble(90_000_000, output={"snapshots": 50}), ["TB", "fewer cases"]),
    ],
    ids=["steps", "samples", "snapshots", "sweep"],
)
def test_a_limit_is_found_before_memory_is_spent(yeecho, command, config, saying):
    """Each would take over 1 GB to plan."""
    yeecho.refuses(command, config, saying=saying)
    script = 'ulimit -d 200000; exec "$@"'  # In kB.
    limited = ["sh", "-c", script, "sh", *yeecho.command(command, config)]
    done = subprocess.run(limited, cwd=yeecho.folder, capture_output=True, text=True, check=False)
    assert done.returncode == 2, done.stderr
    assert saying[0] in done.stderr


def test_an_unknown_name_says_where_to_define_it(yeecho):
    config = pulse()
    del config["parameters"]
    yeecho.refuses("run", config, saying=['"n0"', '"parameters"; add it there'])


def test_verify_says_what_is_wrong_with_a_file(yeecho):
    yeecho("run", pulse())
    whole = (yeecho.folder / "result.h5").read_bytes()
    (yeecho.folder / "short.h5").write_bytes(whole[: len(whole) // 2])
    (yeecho.folder / "blank.h5").write_bytes(whole[:4000].ljust(len(whole), b"\0"))
    h5py.File(yeecho.folder / "foreign.h5", "w").close()
    with h5py.File(yeecho.folder / "result.h5", "r+") as file:
        file.attrs["format_version"] = 2
    for name, saying in [
        ("missing.h5", "No such file"),
        ("case.json", "not an HDF5"),
        ("short.h5", "cut short"),
        ("blank.h5", "damaged"),
        ("foreign.h5", "not a yeecho result"),
        ("result.h5", "newer format 2"),
    ]:
        yeecho.refuses("verify", name, saying=[name, saying])


def test_verify_takes_a_finer_run_if_the_plasma_changes_within_an_echo(yeecho):
    yeecho("run", cw(plasma={"displacement_m": "1e2 * t"}), "-o", "slow.h5")
    assert "frequency-domain" in yeecho("verify", "slow.h5").stdout
    fast = cw(plasma={"displacement_m": "2e-3 * sin(1e9 * t)"}, grid={"cells": 301})
    fast["source"]["frequency_hz"] = 25e9
    yeecho("run", fast, "--set", "output.sample_rate_hz=5e9")
    assert "a finer run" in yeecho("verify", "result.h5").stdout
    # A slow receiver loses the same part of the echo in both runs, which the run itself has seen.
    yeecho("run", fast, "--set", "output.sample_rate_hz=5e8", "--force")
    assert "the run's own check" in yeecho("verify", "result.h5", status=1).stderr
