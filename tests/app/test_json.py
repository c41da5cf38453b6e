"""Every command prints its summary as one JSON object, in SI units and with all digits."""

import json

import numpy as np
import pytest
from program import assert_close, assert_same, cw, ensemble, pulse, signal_of
from releases import CASES, FROZEN


def printed(yeecho, *arguments, status=0):
    def refuse(name):
        raise ValueError(f"{name} is not JSON")

    return json.loads(yeecho(*arguments, "--json", status=status).stdout, parse_constant=refuse)


@pytest.mark.parametrize("solver", ["fdtd", "frequency"])
def test_run_gives_the_numbers_of_its_file(yeecho, solver):
    found = printed(yeecho, "run", pulse(solver=solver), "--quiet")
    result = yeecho.read()
    for name in ("solver", "status", "backend", "verified_error", "solver_seconds"):
        assert found[name] == result["@" + name]
    assert_same(found["echo"]["group_delay_s"], result["reflection/group_delay"][[0, -1]])
    assert found["output_bytes"] == (yeecho.folder / found["output"]).stat().st_size
    assert found["warnings"] == []


def test_check_has_the_texts_of_the_plain_summary(yeecho):
    found = printed(yeecho, "check", cw(plasma={"density_m3": "1e19 * x / 0.15"}))
    assert (found["cells"], found["dx_m"], found["receiver"]["channels"]) == (751, 0.15 / 750, 2)
    assert found["cutoffs"]["cutoff"] == ["O", "O"]
    assert f"grid       {found['text']['grid']}\n" in yeecho("check", "case.json").stdout
    assert printed(yeecho, "check", "case.json", "--kind")["kind"] == "run"


def test_a_missing_value_is_null_and_a_warning_has_its_code(yeecho):
    config = pulse(parameters={"n0": 8e18})
    found = printed(yeecho, "cutoffs", config)
    table = np.genfromtxt(yeecho("cutoffs", config).stdout.splitlines()[1:], delimiter=",")
    assert found["x_m"][-1] is None
    np.testing.assert_array_equal(np.array(found["x_m"], float), table[:, 1])
    assert "no_cutoff" in [each["code"] for each in printed(yeecho, "check", config)["warnings"]]


def test_verify_gives_its_error_whether_or_not_it_passes(yeecho):
    yeecho("run", pulse())
    yeecho("run", pulse(solver="frequency", grid={"phase_tolerance_rad": 1e-6}), "-o", "exact.h5")
    echoes = [signal_of(yeecho.read(name), "reflection") for name in ("result.h5", "exact.h5")]
    passed = printed(yeecho, "verify", "result.h5")
    failed = printed(yeecho, "verify", "result.h5", "--tolerance", 1e-12, status=1)
    assert (passed["passed"], failed["passed"], failed["error"]) == (True, False, passed["error"])
    # It adds the error of its own solution, which is at most 1e-5.
    assert_close(passed["error"], np.abs(echoes[0] - echoes[1]).max(), rtol=0, atol=2e-5)


def test_a_sweep_its_shard_and_its_analysis(yeecho):
    assert printed(yeecho, "check", ensemble(4))["cases"] == 4
    shard = printed(yeecho, "sweep", "case.json", "-o", "s.h5", "--shard", "1/2")
    assert (shard["status"], shard["shard"]["done"]) == ("complete", 2)
    assert (
        printed(yeecho, "sweep", "case.json", "-o", "s.h5")["verified_error"]
        == yeecho.read("s.h5")["@verified_error"]
    )
    found = printed(yeecho, "analyze", "s.h5", "-o", "a.h5")
    rms = yeecho.read("a.h5")["ensemble/phase_rms"]
    assert found["ensemble"]["phase_rms_rad"] == [rms.min(), rms.max()]


def test_a_fit(yeecho):
    yeecho("run", pulse())
    yeecho("analyze", "result.h5", "-o", "a.h5")
    found = printed(yeecho, "fit", "a.h5", "--config", "case.json", "--free", "n0", "-o", "fit.h5")
    assert found["names"] == ["n0"]
    assert abs(found["values"][0] - 3e19) < 3 * found["errors"][0]


def test_import_devices_and_a_name_that_is_not_utf8(yeecho):
    files = [
        "--equilibrium",
        FROZEN / "import/circular.geqdsk",
        "--profiles",
        FROZEN / "import/flux.csv",
    ]
    found = printed(yeecho, "import", *files, "--antenna-r", 0.7123456789, "-o", "shot.json")
    assert found["antenna"]["r_m"] == 0.7123456789
    assert printed(yeecho, "devices")["devices"] == yeecho("devices").stdout.splitlines()
    assert printed(yeecho, "run", CASES / "wall.json", "-o", "\udce9.h5")["output"] == "\ufffd.h5"


def test_a_failed_run_says_so(yeecho):
    found = printed(yeecho, "run", FROZEN.with_name("format_1") / "failed.json", status=1)
    assert (found["status"], found["output"]) == ("failed", "result.partial.h5")
    assert "max_density_m3" in found["failure"]


def test_what_is_made_from_a_failed_run_says_so(yeecho):
    jump = {"type": "formula", "relative": "4 * (t > 3e-8)"}
    plasma = {"density_m3": "2e19 * x / 0.15", "max_density_m3": 3e19, "fluctuations": [jump]}
    failed = printed(yeecho, "run", cw(4e-8, plasma=plasma), status=1)
    partial = yeecho.folder / failed["output"]
    assert (failed["status"], failed["output_bytes"]) == ("failed", partial.stat().st_size)
    assert printed(yeecho, "analyze", partial, "-o", "analysis.h5")["status"] == "failed"
    (warning,) = printed(yeecho, "plot", partial)["warnings"]
    assert (warning["code"], "status failed" in warning["text"]) == ("stopped", True)
