"""Every file in configs/ is good as it stands, and runs when shortened."""

import json
import re

import numpy as np
import pytest
from program import ROOT

EXAMPLES = sorted((ROOT / "configs").glob("*.json"))


def shortening(config):
    settings = ["output.snapshots=2"]
    source = config["source"]["type"]
    if source == "cw":
        settings.append("duration_s=1e-8")
    if source == "fmcw":
        settings.append("source.sweep_time_s=5e-8")
    for key, values in config.get("sweep", {}).items():
        ends = [values["from"], values["to"]] if isinstance(values, dict) else values
        settings.append(f"sweep.{key}={json.dumps([ends[0], ends[-1]])}")
    return [f"--set={setting}" for setting in settings]


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_example(yeecho, path):
    assert "warning" not in yeecho("check", path).stderr
    config = json.loads(re.sub(r"//.*", "", path.read_text()))
    command = "sweep" if "sweep" in config else "run"
    yeecho(command, path, "-o", "result.h5", *shortening(config))
    result = yeecho.read()
    assert result["@status"] == "complete"
    signal = result.get("reflection/co_re", result.get("receiver/co_re"))
    assert np.isfinite(signal).all()
    assert signal.any()


def test_the_built_in_example(yeecho):
    assert "warning" not in yeecho("run").stderr
    result = yeecho.read()
    assert result["snapshots/Ez"].shape == (50, 21203)
    assert result["@verified_error"] < 2e-3  # The project's target.
    assert EXAMPLES
