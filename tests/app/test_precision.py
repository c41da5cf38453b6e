"""--precision auto takes single precision only where yeecho chooses the grid."""

import pytest
from program import assert_close, cw, ensemble, pulse, signal_of

AUTO = {"cells": "auto"}


@pytest.mark.parametrize(
    ("grid", "options", "used"),
    [
        (AUTO, [], "single"),
        (AUTO | {"phase_tolerance_rad": 3e-4}, [], "double"),
        ({"cells": 751}, [], "double"),
        ({"cells": None}, [], "double"),
        (AUTO, ["--precision=double"], "double"),
        ({"cells": 751}, ["--precision=single"], "single"),
        (AUTO, ["--backend", "reference"], "double"),
    ],
)
def test_check_the_summary_and_the_file_name_the_precision(yeecho, grid, options, used):
    config = pulse(grid=grid, output={"snapshots": 0})
    for command in ("check", "run"):
        assert f"{used} precision" in yeecho(command, config, *options).stdout
    assert yeecho.read()["@precision"] == used


@pytest.mark.parametrize(("config", "group"), [(pulse, "reflection"), (cw, "receiver")])
def test_single_precision_changes_the_signal_by_its_rounding(yeecho, config, group):
    yeecho("run", config(grid=AUTO), "-o", "single.h5")
    yeecho("run", config(grid=AUTO), "-o", "double.h5", "--precision=double")
    single, double = (signal_of(yeecho.read(name), group) for name in ("single.h5", "double.h5"))
    assert abs(single - double).max() > 0
    assert_close(single, double, atol=1e-4)  # The rounding that the choice allows for.


def test_each_case_of_a_sweep_has_its_own_precision(yeecho):
    config = ensemble(2, grid=AUTO)
    config["sweep"]["grid.phase_tolerance_rad"] = [0.01, 3e-4]
    assert "single and double precision" in yeecho("sweep", config, "-o", "result.h5").stdout
    assert list(yeecho.read()["cases/precision"]) == ["single", "double"] * 2
