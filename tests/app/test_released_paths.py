"""Every path and root attribute that a release wrote is still written. More may be added."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from releases import CASES, FROZEN, simulate

LAYOUT = json.loads((FROZEN / "layout.json").read_text())
TYPES = {"f": "real", "i": "integer", "u": "integer", "S": "text", "O": "text", "U": "text"}


def layout_of(path):
    """One line for each dataset, such as `real echo/co(time) in V/m`, and each root attribute."""
    lines = []

    def describe(name, item):
        if isinstance(item, h5py.Dataset):
            is_axis = item.attrs.get("CLASS") == b"DIMENSION_SCALE"
            scales = [item] if is_axis else [axis[0] for axis in item.dims]
            axes = ", ".join(Path(scale.name).name for scale in scales)
            units = item.attrs["units"].decode()
            lines.append(f"{TYPES[item.dtype.kind]} {name}({axes}) in {units}")

    with h5py.File(path, "r") as file:
        file.visititems(describe)
        for name, value in file.attrs.items():
            lines.append(f"{TYPES[np.asarray(value).dtype.kind]} @{name}")
    return lines


def layouts_of(yeecho, name):
    simulate(yeecho, CASES / f"{name}.json", "result.h5")
    blind = ["--edge", 0.02] if name == "chirp" else []
    yeecho("analyze", "result.h5", "-o", "analysis.h5", *blind)
    return {kind: layout_of(yeecho.folder / f"{kind}.h5") for kind in ("result", "analysis")}


@pytest.mark.parametrize("name", LAYOUT)
def test_no_path_has_gone_or_changed(yeecho, name):
    for kind, found in layouts_of(yeecho, name).items():
        assert set(LAYOUT[name][kind]) - set(found) == set(), kind


def test_the_words_and_flags_keep_their_meanings(yeecho):
    result = simulate(yeecho, CASES / "pulse.json", "result.h5")
    assert (result["@status"], result["@backend"]) == ("complete", "cpu")
    assert "@kind" not in result
    yeecho("analyze", "result.h5", "-o", "analysis.h5")
    found = yeecho.read("analysis.h5")
    assert (found["@kind"], found["@source_type"], found["@cold"]) == ("analysis", "pulse", 0)
    with h5py.File(yeecho.folder / "analysis.h5", "r") as file:
        flag = file["profile/flag"].attrs
        names = flag["flag_meanings"].decode().split()
        meanings = set(zip(flag["flag_values"], names, strict=True))
    released = "good no_echo no_cutoff hidden inconsistent other_cutoff mixed_modes"
    assert set(enumerate(released.split())) <= meanings
