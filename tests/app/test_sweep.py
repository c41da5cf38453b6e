"""What a sweep gives, and what it refuses."""

import json
import re

import numpy as np
import pytest
from program import ROOT, SEED, TURBULENCE, assert_identical, assert_same, cw, ensemble, pulse

EVERYTHING = {"snapshots": 2, "plasma": True, "echo": True}


def assert_case_is(sweep, index, lone):
    for path, values in lone.items():
        if "/" in path:
            stacked = sweep.get(path + "_by_case", sweep[path])
            row = stacked[index].copy() if stacked.ndim > values.ndim else stacked.astype(float)
            filled = tuple(slice(length) for length in values.shape)
            same = np.testing.assert_array_equal if path.endswith("delay_error") else assert_same
            same(row[filled], values, err_msg=path)  # A delay that was not compared has NaN.
            row[filled] = np.nan
            assert np.isnan(row).all(), path
    for name in ("status", "backend", "precision", "dt_s", "steps", "verified_error"):
        assert sweep["cases/" + name][index] == lone["@" + name]


def test_each_case_equals_its_lone_run(yeecho):
    keys = {"grid.cells": [751, 601], "parameters.n0": [3e19, 4e19]}
    yeecho("sweep", pulse(output=EVERYTHING, sweep=keys), "-o", "sweep.h5", "--threads", "2")
    assert yeecho.files() == ["case.json", "sweep.h5"]
    sweep = yeecho.read("sweep.h5")
    assert list(sweep["cases/parameters.n0"]) == [3e19, 4e19, 3e19, 4e19]
    assert sweep["reflection/frequency"].shape == (11,)
    assert list(sweep["plasma/x"]) == list(range(751))
    assert sweep["@cell_updates"] == sweep["cases/cell_updates"].sum()
    assert sweep["@solver_seconds"] == pytest.approx(sweep["cases/solver_seconds"].sum())
    for index in range(4):
        settings = [f"--set={key}={sweep['cases/' + key][index]:g}" for key in keys]
        yeecho("run", pulse(output=EVERYTHING), *settings, "--force")
        assert_case_is(sweep, index, yeecho.read())


def auto_seeds(count, rms, **sections):
    config = ensemble(count, grid={"cells": "auto"}, **sections)
    config["plasma"]["fluctuations"] = [{**TURBULENCE, "rms": rms}]
    return config


def assert_seeds_are_lone_runs(yeecho, config, key, indices):
    yeecho("sweep", config, "-o", "sweep.h5", "--threads", "2")
    sweep = yeecho.read("sweep.h5")
    for index in indices:
        settings = [
            "sweep=null",
            f"{key}={index + 1}",
            "output.plasma=false",
            "output.echo=false",
            "output.snapshots=0",
        ]
        yeecho("run", config, *(f"--set={setting}" for setting in settings), "--force")
        assert_case_is(sweep, index, yeecho.read())
    return sweep["cases/cell_updates"] // sweep["cases/steps"], sweep["cases/verified_error"]


def test_auto_gives_the_seeds_of_weak_turbulence_one_grid(yeecho):
    cells, errors = assert_seeds_are_lone_runs(yeecho, auto_seeds(24, 0.005), SEED, (0, 23))
    assert len(set(cells)) == 1
    # All are within the default tolerance, and a third of it would waste twice the work.
    assert errors.max() < 0.01
    assert np.median(errors) > 0.003


def test_each_seed_of_strong_turbulence_is_refined_as_a_lone_run_is(yeecho):
    config = json.loads((ROOT / "tests/reference/accuracy/strong_turbulence.json").read_text())
    config["sweep"] = {SEED: [1, 2, 3]}
    cells, _ = assert_seeds_are_lone_runs(yeecho, config, SEED, (2,))
    assert len(set(cells)) > 1


def test_a_row_of_seeds_keeps_each_ones_noise_and_warning(yeecho):
    config = cw(parameters={"seed": 1}, instrument={"snr_db": 30, "seed": "seed"})
    config["plasma"]["fluctuations"] = [TURBULENCE | {"seed": seed} for seed in (2, "seed")]
    config["sweep"] = {"parameters.seed": [1, 2, 3, 4]}
    assert_seeds_are_lone_runs(yeecho, config, "parameters.seed", (1, 3))
    said = yeecho("sweep", config, "-o", "again.h5", "--threads", "1").stderr
    assert "shared_seed" in said
    assert "case 1 " in said


def test_a_seed_that_changes_the_profile_too_shares_nothing(yeecho):
    config = auto_seeds(2, 0.005, parameters={"seed": 1})
    config["plasma"]["fluctuations"][0]["seed"] = "seed"
    config["plasma"]["magnetic_field_T"] = {"z": "0.1 * seed"}
    config["source"]["polarization"] = "X"
    config["sweep"] = {"parameters.seed": [1, 2]}
    assert_seeds_are_lone_runs(yeecho, config, "parameters.seed", (1,))


def test_cases_with_different_sources(yeecho):
    lone = [cw(), cw(6e-9), cw()]
    lone[1]["source"]["frequency_hz"] = 25e9
    lone[2]["source"] = pulse()["source"]
    cases = [{key: config[key] for key in ("source", "duration_s")} for config in lone]
    yeecho("sweep", cw(sweep=cases), "-o", "sweep.h5")
    sweep = yeecho.read("sweep.h5")
    assert np.isnan(sweep["receiver/co_re"][2]).all()
    assert np.isnan(sweep["reflection/co_re"][:2]).all()
    for index, config in enumerate(lone):
        config["output"] = {"snapshots": 0, "plasma": False, "echo": False}
        yeecho("run", config, "--force")
        assert_case_is(sweep, index, yeecho.read())


def test_the_stored_config_gives_the_sweep_again(yeecho):
    yeecho("sweep", ensemble(3), "--set", f"sweep.{SEED}=[7, 9]", "-o", "first.h5")
    first = yeecho.read("first.h5")
    assert list(first["reflection/" + SEED]) == [7, 9]
    assert {path.split("/")[0] for path in first if "/" in path} == {"cases", "reflection"}
    yeecho("sweep", "-", "-o", "again.h5", input=first["config"])
    assert_identical(first, yeecho.read("again.h5"))


def test_shards_share_the_work_and_not_the_cases(yeecho):
    # Twice the cells are four times the work.
    config = pulse(sweep={"grid.cells": [1501] * 2 + [751] * 8})
    for shard, cases in (("0/2", 2), ("1/2", 8)):
        assert f": {cases} cases" in yeecho("sweep", config, "-o", "s.h5", "--shard", shard).stdout
    assert yeecho.files() == ["case.json", "s.h5.parts"]
    assert "10 of 10 cases are done" in yeecho("sweep", config, "-o", "s.h5").stderr


@pytest.mark.parametrize("command", [["check"], ["sweep", "-o", "s.h5"]], ids=["check", "sweep"])
@pytest.mark.parametrize(
    ("keys", "saying"),
    [
        ({"grid.cells": [751] * 30 + [31, 21]}, ["case 30", "grid.cells = 31"]),
        ({SEED: [1, 2, 2.5]}, ["case 2", "2.5"]),
    ],
    ids=["plan", "seed"],
)
def test_the_first_bad_case_is_named_before_any_runs(yeecho, command, keys, saying):
    config = {**ensemble(2), "sweep": keys}
    yeecho.refuses(*command, config, "--threads", "2", saying=["case.json", *saying])


@pytest.mark.parametrize("shard", ["2/2", "1", "-1/2", "0/0", "1/2/3", "/4", ""])
def test_bad_shard(yeecho, shard):
    yeecho.refuses("sweep", ensemble(2), "-o", "s.h5", "--shard", shard, saying=["--shard"])


def test_what_else_is_refused(yeecho):
    yeecho.refuses("sweep", pulse(), "-o", "s.h5", saying=["yeecho run"])
    huge = ensemble(2, grid={"cells": 15001}, output={"snapshots": 2000})
    yeecho.refuses("sweep", huge, "-o", "s.h5", saying=["GB", "output.snapshots"])
    yeecho("sweep", ensemble(2), "-o", "s.h5")
    yeecho.refuses("sweep", ensemble(2), "-o", "s.h5", saying=["--force"])
    yeecho.refuses("verify", "s.h5", saying=["/cases/verified_error"])


def test_check_gives_the_count_time_and_space(yeecho):
    report = yeecho("check", ensemble(1000)).stdout
    assert re.search(r"cases +1000 over", report)
    assert re.search(r"cost +about [\d.]+ (s|min)", report)
    assert f"about {1000 * 11 * 11 * 8 // 1000} kB" in report
    assert yeecho.files() == ["case.json"]


def test_a_warning_of_many_cases_is_said_once(yeecho):
    said = yeecho("sweep", ensemble(6, grid={"cells": 301, "order": 2}), "-o", "s.h5").stderr
    stored = yeecho.read("s.h5")["warnings"].splitlines()
    assert 0 < len(stored) == len(said.splitlines()) < 6
    # Only the way out of the worst case serves them all.
    worst = yeecho.read("s.h5")["cases/verified_error"].argmax()
    assert worst > 0
    assert all(f"case {worst} ({SEED} = {worst + 1}) and 5 more [" in line for line in stored)


def test_a_failed_case_is_recorded_and_retried_alone(yeecho):
    plasma = {
        "fluctuations": [{"type": "formula", "relative": "growth * t / 2e-8"}],
        "max_density_m3": 4.5e19,
    }
    config = cw(
        2e-8, plasma=plasma, parameters={"growth": 0}, sweep={"parameters.growth": [0.1, 1, 0.2]}
    )
    said = yeecho("sweep", config, "-o", "s.h5", status=1).stderr
    assert "max_density_m3" in said
    assert "case 1 (parameters.growth = 1" in said
    assert yeecho.files() == ["case.json", "s.h5.parts", "s.partial.h5"]
    partial = yeecho.read("s.partial.h5")
    assert partial["@status"] == "failed"
    assert list(partial["cases/status"]) == ["complete", "failed", "complete"]
    assert "max_density_m3" in partial["cases/failure"][1]
    assert partial["@failure"] == "1 of 3 cases failed; case 1: " + partial["cases/failure"][1]
    assert list(np.isnan(partial["receiver/co_re"]).all(axis=(1, 2))) == [False, True, False]
    assert "2 of 3 cases are done" in yeecho("sweep", config, "-o", "s.h5", status=1).stderr
    again = yeecho.read("s.partial.h5")
    assert_same(again["cases/solver_seconds"][::2], partial["cases/solver_seconds"][::2])
    np.testing.assert_array_equal(again["cases/solver_seconds"], partial["cases/solver_seconds"])
