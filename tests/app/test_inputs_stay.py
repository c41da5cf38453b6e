"""No command replaces one of its inputs, even with --force."""

import json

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
