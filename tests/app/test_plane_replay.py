"""Another code's output in two dimensions, in the layouts that such codes write."""

import json

import h5py
import numpy as np
import pytest
from plane import assert_right, received, small
from program import assert_close

WAVE = "0.02 * cos(100 * x) * sin(2 * pi * (y - 2000 * t) / 0.04)"
T, X, Y = np.linspace(0, 2e-5, 41), np.linspace(0, 0.06, 31), np.linspace(-0.2, 0.2, 201)
TERM = {"type": "file", "path": "dn.h5", "relative": "dn", "time_s": "t", "x_m": "x", "y_m": "y"}
START = 3.3e-6
TILTED = {"elevation_deg": 9}


def wave(t, x, y):
    return 0.02 * np.cos(100 * x) * np.sin(2 * np.pi * (y - 2000 * t) / 0.04)


DN = wave(T[:, None, None], X[:, None], Y)


def write(yeecho, labels=(), units=None, **datasets):
    with h5py.File(yeecho.folder / "dn.h5", "w") as file:
        for name, values in ({"t": T, "x": X, "y": Y, "dn": DN} | datasets).items():
            file[name] = values
        for dimension, label in zip(file["dn"].dims, labels, strict=False):
            dimension.label = label
        for name, unit in (units or {}).items():
            file[name].attrs["units"] = unit


def config_with(keys, **sections):
    term = {key: value for key, value in (TERM | keys).items() if value is not None}
    sections = {"source": TILTED, "antenna": {"r_m": 2, "z_m": 0.1}, "duration_s": 1e-5} | sections
    return small(plasma={"fluctuations": [term]}, **sections)


def assert_replays(yeecho, keys=None):
    """A pulse takes few frames, and /plasma_map shows the plasma at its start."""
    pulse = TILTED | {"type": "pulse", "frequency_hz": None, "band_hz": [24e9, 25e9]}
    config = config_with(
        {"start_time_s": START} | (keys or {}),
        source=pulse,
        duration_s=None,
        output={"frequencies_hz": [25e9]},
        grid={"phase_tolerance_rad": 0.3},
    )
    assert "warning" not in yeecho("run", config, "--force").stderr
    found = yeecho.read()
    x, y = found["plasma_map/x"][:, None], found["plasma_map/y"]
    relative = found["plasma_map/density"] / (7e18 * (1 + np.tanh((x - 0.04) / 0.007))) - 1
    # The cubics are of fourth order, and the steps are at most 0.4 rad of the wave.
    assert_close(relative, wave(START, x, y), atol=1e-5)


def test_a_file_gives_the_signal_of_its_formula(yeecho):
    formula = {"fluctuations": [{"type": "formula", "relative": WAVE}]}
    config = config_with({}, output={"sample_rate_hz": 2e6})
    yeecho(
        "run",
        config | {"plasma": config["plasma"] | formula},
        "--set=grid.phase_tolerance_rad=2e-3",
    )
    expected = received(yeecho.read())[0]
    longer = np.linspace(0, 4e-5, 81)
    write(yeecho, t=longer, dn=wave(longer[:, None, None], X[:, None], Y))
    yeecho("run", config, "--force", "--threads", 2)
    assert_right(yeecho.read(), expected, 0.01)
    automatic = json.loads(
        yeecho("check", config, "--set=output.sample_rate_hz=auto", "--json").stdout
    )
    assert automatic["frames"] < 400  # Rounding in the file must not look like a fast change.


@pytest.mark.parametrize(
    ("datasets", "code"),
    [
        ({}, None),
        ({"t": T[::10], "dn": DN[::10]}, "coarse_frames"),
        ({"dn": 1 + DN}, "doubtful_unit"),
        ({"y": 100 * Y}, "no_backscattering"),
    ],
)
def test_a_file_that_cannot_give_a_true_shift_is_warned_of(yeecho, datasets, code):
    write(yeecho, **datasets)
    said = yeecho("check", config_with({}, source=TILTED | {"waist_m": 0.04})).stderr
    assert f"[{code}]" in said if code else "warning" not in said


def span(axis, count=None):
    return {"from": axis[0], "to": axis[-1], "count": count or axis.size}


MESH_X, MESH_Y = np.meshgrid(X, Y)
SQUARE = np.linspace(0, 0.04, 31)
LAYOUTS = {
    "(time, x, y)": ({}, {}),
    "(y, time, x)": ({"dn": DN.transpose(2, 0, 1)}, {}),
    "(x, y, time), all falling": (
        {"dn": DN.transpose(1, 2, 0)[::-1, ::-1, ::-1], "t": T[::-1], "x": X[::-1], "y": Y[::-1]},
        {},
    ),
    "a fourth axis of one": ({"dn": DN[:, :, None].astype("f4")}, {}),
    "R and Z in cm": (
        {"x": 100 * (2 - X), "y": 100 * (Y + 0.1), "units": {"x": "cm", "y": "cm"}},
        {"x_m": None, "y_m": None, "r_m": "x", "z_m": "y"},
    ),
    "ranges": ({}, {"time_s": span(T), "x_m": span(X), "y_m": span(Y)}),
    "a code's own units": (
        {
            "x": (X - 0.03) / 1e-3,
            "t": T / 2e-6,
            "dn": DN / 4e-3,
            "units": {"x": "rho_s", "dn": "rho*"},
        },
        {
            "x_m": {"name": "x", "scale": 1e-3, "offset": 0.03},
            "time_s": {"name": "t", "scale": 2e-6},
            "scale": 4e-3,
        },
    ),
    "a mesh of a rectangle": ({"x": MESH_X, "y": MESH_Y}, {}),
    "one snapshot": ({"dn": wave(START, X[:, None], Y)}, {"time_s": None}),
    "periodic": ({"y": Y[:20], "dn": DN[..., :20]}, {"periodic": True}),
    "periodic, with its end twice": ({"y": Y[:21], "dn": DN[..., :21]}, {"periodic": True}),
    "square, with labels": (
        {"y": SQUARE, "dn": wave(T[:, None, None], X, SQUARE[:, None]), "labels": "tyx"},
        {"periodic": True},
    ),
    "square, in a given order": (
        {"y": SQUARE, "dn": wave(T[:, None, None], X, SQUARE[:, None])},
        {"periodic": True, "axes": ["time_s", "Y_M", "x_m"]},
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layout(yeecho, name):
    datasets, keys = LAYOUTS[name]
    write(yeecho, **datasets)
    assert_replays(yeecho, keys)


@pytest.mark.parametrize(
    "angles",
    [np.linspace(2, 4.3, 300), np.linspace(np.pi, -np.pi, 800), np.pi * (1 + np.arange(800) / 400)],
    ids=["a sector", "a ring with its seam twice", "a ring"],
)
@pytest.mark.parametrize("turned", [False, True])
def test_a_curved_mesh(yeecho, angles, turned):
    radii = np.linspace(0.12, 0.27, 60)[:, None]
    x, y = 0.2 + radii * np.cos(angles), radii * np.sin(angles)
    x, y = (x.T, y.T) if turned else (x, y)
    write(yeecho, x=2 - x, y=0.1 + y, dn=wave(T[:, None, None], x, y))
    assert_replays(yeecho, {"x_m": None, "y_m": None, "r_m": "x", "z_m": "y"})


def test_netcdf_names_the_axes_of_a_square(yeecho):
    xarray = pytest.importorskip("xarray")
    values = wave(T[:, None, None], X, SQUARE[:, None])
    xarray.Dataset(
        {"dn": (("a", "b", "c"), values), "t": ("a", T), "y": ("b", SQUARE), "x": ("c", X)}
    ).to_netcdf(yeecho.folder / "dn.h5")
    assert_replays(yeecho, {"periodic": True})


def test_one_dimension_takes_the_line_y_0(yeecho):
    write(yeecho)
    yeecho(
        "run", config_with({"start_time_s": START}, solver="frequency", source={"waist_m": None})
    )
    x, density = (yeecho.read()[f"plasma/{name}"] for name in ("x", "density"))
    assert_close(
        density / (7e18 * (1 + np.tanh((x - 0.04) / 0.007))) - 1, wave(START, x, 0), atol=1e-5
    )
    write(yeecho, y=Y + 0.3)
    yeecho.refuses(
        "check", config_with({}, solver="frequency"), saying=["misses the line of sight"]
    )


def test_a_total_density_has_a_turning_point_with_or_without_its_file(yeecho):
    x = np.linspace(0, 0.06, 121)[:, None]
    total = 7e18 * (1 + np.tanh((x - 0.04) / 0.007)) * (1 + 0 * wave(T[:, None, None], x, Y))
    write(yeecho, x=x, dn=total[0])
    config = config_with({"relative": None, "absolute_m3": "dn", "time_s": None})
    yeecho("run", config, "--set=plasma.density_m3=0")
    turns = 0.04 + 0.007 * np.arctanh(0.01240443 * (25e9 * np.cos(np.radians(9))) ** 2 / 7e18 - 1)
    for _ in range(2):
        yeecho("analyze", "result.h5", "-o", "a.h5", "--force")
        # Monotone cubics join the stored nodes, which are 2 mm apart.
        assert yeecho.read("a.h5")["doppler/x"] == pytest.approx(turns, abs=5e-5)
        (yeecho.folder / "dn.h5").unlink(missing_ok=True)


def holed(frame):
    values = DN.copy()
    values[frame, 5, 100] = np.nan
    return values


@pytest.mark.parametrize(
    ("datasets", "keys", "saying"),
    [
        ({"y": Y / 50}, {}, ["does not cover the beam", "y from -0.004 to 0.004", "periodic"]),
        ({"y": Y + 0.3}, {}, ["does not cover the beam", "its axis"]),
        ({"x": X + 0.05}, {}, ["does not cover the beam", "x from 0.05 to 0.11"]),
        ({"x": X + 2}, {}, ["wholly off the grid"]),
        ({"y": SQUARE, "dn": DN[..., :31]}, {}, ["cannot be told apart", '"axes": ["time_s"']),
        ({}, {"y_m": None}, ["(41, 31, 201)", "y_m"]),
        ({}, {"y_m": span(Y, 200)}, ["(41, 31, 200)"]),
        ({"dn": np.stack([DN, DN], 3)}, {}, ["one plane"]),
        ({}, {"axes": ["x_m", "y_m"]}, ["0.axes", "time_s"]),
        ({}, {"axes": ["x_m", "time_s", "y_m"]}, ["(41, 31, 201)"]),
        ({}, {"z_m": "y"}, ['both "y_m" and "z_m"']),
        ({"x": MESH_X}, {}, ["two arrays of the same shape"]),
        ({"x": MESH_X + MESH_Y**2, "y": MESH_Y}, {"periodic": True}, ["do not meet"]),
        ({"dn": holed(0)}, {}, ["t = 0 s, x = 0.01 m, y = "]),
        ({"t": T / 10}, {}, ["shorter duration_s"]),
        ({"units": {"x": "rho_s"}}, {}, ['"x" is in "rho_s"', "scale"]),
    ],
)
def test_bad_input(yeecho, datasets, keys, saying):
    write(yeecho, **datasets)
    yeecho.refuses("run", config_with(keys), saying=["plasma.fluctuations.0", *saying])


def test_a_hole_in_a_later_frame_stops_the_run(yeecho):
    write(yeecho, dn=holed(12))
    done = yeecho("run", config_with({}), status=None)
    assert done.returncode != 0 and "not finite at t = 6e-06 s" in done.stderr


def test_a_file_in_front_of_the_turning_point_gets_a_warning(yeecho):
    write(yeecho, x=X / 2)
    assert "[no_backscattering]" in yeecho("check", config_with({})).stderr


def test_a_large_file_is_not_held_in_memory(yeecho):
    """8 GB of frames, which all are the same stored one."""
    count, x, y = 1000, np.linspace(0, 0.06, 800), np.linspace(-0.2, 0.2, 1250)
    write(yeecho, t=np.linspace(0, 1e-5, count), x=x, y=y, dn=wave(0, x[:, None], y))
    with h5py.File(yeecho.folder / "dn.h5", "r+") as file:
        layout = h5py.VirtualLayout((count, x.size, y.size), "f8")
        source = h5py.VirtualSource(".", "dn", (x.size, y.size))
        for frame in range(count):
            layout[frame] = source
        file.create_virtual_dataset("frames", layout)
    config = config_with({"relative": "frames"}, output={"sample_rate_hz": 2e6})
    assert yeecho.peak_memory("run", config) < 1e9
