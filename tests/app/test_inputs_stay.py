"""No command replaces one of its inputs, even with --force."""

import json

import h5py
import pytest
from program import pulse
from test_replay import REPLAY, write

SWEPT = REPLAY | {"sweep": {"plasma.fluctuations.0.path": ["other.h5", "dn.h5"]}}


@pytest.mark.parametrize(
    ("words", "victim"),
    [
        (("run", REPLAY), "dn.h5"),
        (("run", REPLAY), "link.h5"),
        (("sweep", SWEPT), "dn.h5"),
        (("run", pulse() | {"plasma": "plasma.json"}), "plasma.json"),
        (("run", pulse(), "--set-from", "settings"), "settings"),
        (("run", "-"), "plasma.json"),
        (("analyze", "other.h5", "--config", REPLAY), "dn.h5"),
        (("fit", "other.h5", "--config", pulse(), "--set-from", "settings"), "settings"),
        (("export", "other.h5", "--set-from", "settings.nc"), "settings.nc"),
    ],
)
def test_an_input_is_not_replaced(yeecho, words, victim):
    write(yeecho)
    folder = yeecho.folder
    (folder / "other.h5").write_bytes((folder / "dn.h5").read_bytes())
    (folder / "link.h5").symlink_to("dn.h5")
    (folder / "plasma.json").write_text(json.dumps(pulse()["plasma"]))
    for name in ("settings", "settings.nc"):
        (folder / name).write_text("antenna.r_m=2\n")
    before = (folder / victim).read_bytes()
    with (folder / "plasma.json").open() as source:
        said = yeecho(*words, "-o", victim, "--force", stdin=source, status=2).stderr
    assert f"{victim}: is also the input" in said
    assert (folder / victim).read_bytes() == before


@pytest.mark.parametrize("is_virtual", [False, True])
def test_a_file_that_an_input_links_to_is_not_replaced(yeecho, is_virtual):
    write(yeecho)
    with h5py.File(yeecho.folder / "signal.h5", "w") as file:
        if is_virtual:
            layout = h5py.VirtualLayout((301,), "f8")
            layout[:] = h5py.VirtualSource("dn.h5", "x", (301,))
            file.create_virtual_dataset("signal/Q", layout)
        else:
            file["signal/Q"] = h5py.ExternalLink("dn.h5", "x")
    words = "analyze", "signal.h5", "--config", pulse(), "-o", "dn.h5", "--force"
    yeecho.refuses(*words, saying=["dn.h5: is also the input"])
