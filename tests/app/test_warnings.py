"""Each warning has a code, by which a config can silence it."""

import re

import pytest
from program import ROOT, ensemble, pulse

THIN = {"n0": 1e19}  # The top of the band meets no cutoff.


def codes_in(text):
    return [re.fullmatch(r".* \[(\w+)\]", line)[1] for line in text.splitlines()]


def test_the_manual_explains_every_code():
    header = (ROOT / "solver/core/warning.hpp").read_text()
    codes = re.findall(r'^    "(\w+)",$', header, re.M)
    section = (ROOT / "docs/commands.md").read_text().split("## Warnings")[1].split("\n## ")[0]
    assert "no_cutoff" in codes
    assert sorted(re.findall(r"^\| `(\w+)` \| .+ \|$", section, re.M)) == sorted(codes)


@pytest.mark.parametrize("command", ["run", "sweep"])
def test_an_ignored_warning_is_stored_but_not_printed(yeecho, command):
    config = pulse(parameters=THIN) if command == "run" else ensemble(2, parameters=THIN)
    config["plasma"]["temperature_eV"] = 2  # As if in keV.
    printed = codes_in(yeecho(command, config, "-q", "-o", "loud.h5").stderr)
    assert {"no_cutoff", "doubtful_unit"} <= set(printed)
    stored = yeecho.read("loud.h5")["warnings"]
    assert sorted(codes_in(stored)) == sorted(printed)

    config["ignore_warnings"] = ["No_Cutoff"]
    printed.remove("no_cutoff")
    assert codes_in(yeecho(command, config, "-q", "-o", "quiet.h5").stderr) == printed
    assert yeecho.read("quiet.h5")["warnings"] == stored
    checked = codes_in(yeecho("check", config, "-q").stderr)
    assert "doubtful_unit" in checked and "no_cutoff" not in checked


def test_a_config_may_name_the_codes_of_earlier_releases(yeecho):
    config = pulse(ignore_warnings=["unfinished_echo", "Sudden_Change", "doubtful_unit"])
    config["plasma"]["temperature_eV"] = 2
    assert yeecho("check", config, "-q").stderr == ""


def test_cutoffs(yeecho):
    config = pulse(plasma={"temperature_eV": 2})
    assert codes_in(yeecho("cutoffs", config).stderr) == ["doubtful_unit"]
    assert yeecho("cutoffs", config, "--set", 'ignore_warnings=["doubtful_unit"]').stderr == ""


def test_analyze_takes_the_list_from_its_input(yeecho):
    config = pulse(plasma={"density_m3": 0})
    yeecho("run", config, "-o", "loud.h5")
    said = yeecho("analyze", "loud.h5", "-o", "a.h5").stderr
    assert "[no_profile]" in said and "a warning of its own" in said
    yeecho("run", {**config, "ignore_warnings": ["no_cutoff", "no_profile"]}, "-o", "quiet.h5")
    assert yeecho("analyze", "quiet.h5", "-o", "b.h5").stderr == ""
    assert codes_in(yeecho.read("b.h5")["warnings"]) == ["no_profile"]


@pytest.mark.parametrize(
    ("value", "saying"),
    [
        (["no_cutof"], 'did you mean "no_cutoff"'),
        ("no_cutoff", "a list of codes"),
        ([3], "ignore_warnings.0"),
        (["wall_echo", "verified_error"], 'ignore_warnings.1: "verified_error" cannot be ignored'),
        (["FAILED"], "cannot be ignored"),
        (["stopped"], "cannot be ignored"),
    ],
)
def test_bad_lists(yeecho, value, saying):
    yeecho.refuses("run", pulse(ignore_warnings=value), saying=["ignore_warnings", saying])


def test_the_list_cannot_be_swept(yeecho):
    config = pulse(sweep={"Ignore_Warnings": [[], ["no_cutoff"]]})
    yeecho.refuses("sweep", config, "-o", "s.h5", saying=["applies to all cases"])
