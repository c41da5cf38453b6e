"""A fluctuation replayed from another code's file."""

import hashlib

import h5py
import numpy as np
import pytest
from program import ROOT, assert_close, assert_same, cw, signal_of

MODE = "0.05 * sin(150 * x - 2 * pi * 1e8 * t)"
X = np.linspace(0, 0.15, 301)
TIME = np.linspace(0, 1.2e-8, 121)
DN = 0.05 * np.sin(150 * X - 2 * np.pi * 1e8 * TIME[:, None])


def config_with(fluctuation):
    plasma = {"fluctuations": [fluctuation], "max_density_m3": 4e19}
    return cw(1e-8, plasma=plasma, output={"sample_rate_hz": 2e9, "snapshots": 0})


REPLAY = config_with(
    {"type": "file", "path": "dn.h5", "x_m": "x", "time_s": "t", "relative": "fields/dn"}
)


def write(yeecho, x=X, t=TIME, dn=DN, attributes=None):
    with h5py.File(yeecho.folder / "dn.h5", "w") as file:
        for path, values in {"x": x, "t": t, "fields/dn": dn}.items():
            if values is not None:
                file[path] = values
                file[path].attrs.update((attributes or {}).get(path, {}))


def replayed(yeecho, **datasets):
    write(yeecho, **datasets)
    yeecho("run", REPLAY, "--force")
    return signal_of(yeecho.read(), "receiver")


def test_a_file_written_from_a_formula_gives_the_formulas_result(yeecho):
    yeecho("run", config_with({"type": "formula", "relative": MODE}))
    expected = signal_of(yeecho.read(), "receiver")
    assert np.ptp(np.unwrap(np.angle(expected[0]))) > 0.1
    # With 84 points a wavelength and 100 a period, even linear interpolation is within 1.2e-3 of a
    # mode that moves the phase by under 0.4 rad.
    assert_close(replayed(yeecho), expected, atol=5e-4)
    digest = hashlib.sha256((yeecho.folder / "dn.h5").read_bytes()).hexdigest()
    assert digest in yeecho.read()["config"]


PACKING = {"fields/dn": {"scale_factor": 2e-6, "add_offset": 0.01, "_FillValue": -32768}}
UNSIGNED = {"fields/dn": {"scale_factor": 2e-6, "add_offset": -0.06, "_Unsigned": "true"}}


@pytest.mark.parametrize(
    ("datasets", "tolerance"),
    [
        ({"x": X[::-1], "dn": DN[:, ::-1]}, 0),
        ({"t": TIME[::-1], "dn": DN[::-1]}, 0),
        ({"x": X[::-1], "t": TIME[::-1], "dn": DN[::-1, ::-1]}, 0),
        ({"dn": DN.T}, 0),
        ({"dn": DN[:, None]}, 0),
        ({"x": X[:, None], "t": TIME[None, :], "dn": DN.astype(">f8")}, 0),
        ({"attributes": {"x": {"units": "meters"}, "t": {"units": "[Sec]"}}}, 0),
        ({"x": X * 100, "attributes": {"x": {"units": "[CM]"}}}, 1e-12),
        ({"t": TIME * 1e3, "attributes": {"t": {"Units": "ms"}}}, 1e-12),
        ({"dn": DN * 100, "attributes": {"fields/dn": {"units": "%"}}}, 1e-12),
        # The phase moves by under 20 rad for each unit of dn/n, which is rounded by 2e-9 and 1e-6.
        ({"dn": DN.astype("f4")}, 1e-7),
        ({"dn": np.round((DN - 0.01) / 2e-6).astype("i2"), "attributes": PACKING}, 2e-5),
        (
            {"dn": np.round((DN + 0.06) / 2e-6).astype("u2").view("i2"), "attributes": UNSIGNED},
            2e-5,
        ),
    ],
    ids=[
        "x falls",
        "t falls",
        "both fall",
        "transposed",
        "a third axis of one",
        "column and row",
        "units",
        "cm",
        "ms",
        "%",
        "float32",
        "packed",
        "unsigned",
    ],
)
def test_other_layouts_give_the_same_result(yeecho, datasets, tolerance):
    assert_close(replayed(yeecho, **datasets), replayed(yeecho), rtol=0, atol=tolerance)


def with_hole(value):
    holed = DN.copy()
    holed[10, 200] = value
    return holed


def marked(value, **attributes):
    return {"dn": with_hole(value).astype("f4"), "attributes": {"fields/dn": attributes}}


def near_duplicate(axis, jump):
    """A second row, a hundredth of a step after row 10, as a restarted code writes it."""
    places, along = (TIME, 0) if axis == "t" else (X, 1)
    row = DN.take(10, along) + jump
    return {axis: np.insert(places, 11, 10.01 * places[1]), "dn": np.insert(DN, 11, row, along)}


HOLE = "t = 1e-09 s, x = 0.1 m"


@pytest.mark.parametrize(
    ("datasets", "saying"),
    [
        ({"dn": None}, ['no dataset "fields/dn"', "/t, /x"]),
        ({"dn": DN[:, 1:]}, ["(121, 300)", "(121, 301)"]),
        ({"dn": np.stack([DN, DN], 2)}, ["(121, 301, 2)", "y_m"]),
        ({"dn": DN + 0j}, ["real numbers"]),
        ({"dn": with_hole(np.nan)}, [HOLE]),
        ({"dn": with_hole(9.969209968386869e36)}, [HOLE]),
        ({"dn": with_hole(-9), "attributes": {"fields/dn": {"_FillValue": -9.0}}}, [HOLE]),
        ({"x": np.r_[X[:7], X[6:-1]]}, ['"x"', "index 7"]),
        ({"x": DN}, ['"x"', "(121, 301)"]),
        ({"t": 0.0}, ['"t"', "at least two"]),
        ({"t": (0.01 + TIME).astype("f4")}, ['"t"', "too coarse"]),
        ({"t": (0.01 + TIME).astype("f4").astype("f8")}, ['"t"', "too coarse"]),
        ({"t": 1e5 + TIME}, ['"t"', "too coarse"]),
        (near_duplicate("t", 1e-3), ['"t"', "indices 10 and 11", "1e-12 s apart"]),
        (near_duplicate("t", 0), ['"t"', "indices 10 and 11"]),
        (near_duplicate("x", 1e-3), ['"x"', "indices 10 and 11"]),
        ({"attributes": {"t": {"units": "minutes"}}}, ['"t" is in "minutes"']),
        ({"attributes": {"fields/dn": {"units": "dB"}}}, ['"fields/dn" is in "dB"']),
        (
            {"t": 17 * 10**17 + 417 * np.arange(121), "attributes": {"t": {"units": "ns"}}},
            ["too coarse"],
        ),
        (marked(-888, missing_value=[-999, -888]), [HOLE]),
        (marked(-999, valid_range=[-1, 1]), [HOLE]),
        (marked(2, valid_max=1), [HOLE]),
        (marked(-999.9, missing_value=-999.9), [HOLE]),
    ],
)
def test_bad_file(yeecho, datasets, saying):
    write(yeecho, **datasets)
    yeecho.refuses("run", REPLAY, saying=["case.json", "plasma.fluctuations", "dn.h5", *saying])


def test_a_file_that_ends_before_the_run(yeecho):
    write(yeecho, t=TIME[:50], dn=DN[:50])
    yeecho.refuses("run", REPLAY, saying=["fluctuations.0.time_s", "4.9e-09", "duration_s"])


def test_a_file_that_starts_after_the_run(yeecho):
    write(yeecho, t=1.5 + TIME)
    yeecho.refuses(
        "run", REPLAY, saying=["fluctuations.0.time_s", "starts at 1.5 s", "start_time_s"]
    )


@pytest.mark.parametrize(
    ("datasets", "status", "saying"),
    [
        ({"x": X * 1e3}, 0, "0.x_m: the file runs to x = 150 m"),
        ({"t": TIME * 1e6}, 0, "0.time_s: the frames are 0.0001 s apart"),
        ({"t": TIME * 5e3}, 0, "0.time_s: the frames are 5e-07 s apart"),
        ({"dn": DN * 22}, 0, "percent"),
        ({"dn": DN * 1e19}, 2, '"absolute_m3"'),
    ],
    ids=["mm", "microseconds", "a fiftieth of a frame", "percent", "dn for dn/n"],
)
def test_a_file_in_other_units_that_it_does_not_state(yeecho, datasets, status, saying):
    write(yeecho, **datasets)
    done = yeecho("check", REPLAY, "--set", "plasma.max_density_m3=null", status=status)
    assert saying in done.stderr


def test_a_file_too_large_to_hold(yeecho):
    write(yeecho, x=np.linspace(0, 1, 10**5), t=np.linspace(0, 1, 10**5), dn=None)
    with h5py.File(yeecho.folder / "dn.h5", "r+") as file:
        file.create_dataset("fields/dn", (10**5, 10**5), "f8", chunks=(1, 1000))
    yeecho.refuses("run", REPLAY, saying=["1e+10 values", "limit"])


def test_netcdf_dimensions_show_that_a_square_is_transposed(yeecho):
    xarray = pytest.importorskip("xarray")
    data = xarray.DataArray(DN[:, :121], {"t": TIME, "x": X[:121]}, name="dn")
    arguments = ("run", REPLAY, "--set", "plasma.fluctuations.0.relative=dn")
    data.T.to_netcdf(yeecho.folder / "dn.h5")
    yeecho(*arguments, "-o", "transposed.h5")
    data.to_netcdf(yeecho.folder / "dn.h5", format="NETCDF3_CLASSIC")
    yeecho.refuses(*arguments, saying=["nccopy"])
    data.to_netcdf(yeecho.folder / "dn.h5", encoding={"dn": {"zlib": True}})
    yeecho(*arguments)
    assert_same(
        *(signal_of(yeecho.read(name), "receiver") for name in ("result.h5", "transposed.h5"))
    )


@pytest.mark.parametrize(("side", "sign"), [("outboard", -1), ("inboard", 1)])
def test_major_radius_start_time_and_scale(yeecho, side, sign):
    expected = replayed(yeecho)
    write(yeecho, x=2 + sign * X, t=1e-3 + TIME, dn=-4 * DN)
    term = {"type": "file", "path": "dn.h5", "r_m": "x", "time_s": "t", "relative": "fields/dn"}
    config = config_with(term | {"start_time_s": 1e-3, "scale": -0.25})
    yeecho.refuses("run", config, "--force", saying=["0.r_m", "antenna.r_m"])
    yeecho.refuses("run", config | {"antenna": {"r_m": 3}}, "--force", saying=["off the grid"])
    config["antenna"] = {"r_m": 2, "side": side}
    yeecho("run", config, "--force")
    # The times are rounded to 1e-19 s, or 1e-10 of the mode's phase.
    assert_close(signal_of(yeecho.read(), "receiver"), expected, atol=1e-8)
    late = "--set", "plasma.fluctuations.0.start_time_s=1.000005e-3"
    yeecho.refuses("run", config, "--force", *late, saying=["an earlier start_time_s"])


def test_close_frames_that_fit_each_other_are_kept(yeecho):
    time = np.insert(TIME, 11, 1.001e-9)
    found = replayed(yeecho, t=time, dn=0.05 * np.sin(150 * X - 2 * np.pi * 1e8 * time[:, None]))
    assert_close(found, replayed(yeecho), atol=1e-6)  # Both are of fourth order in 0.06 rad.


@pytest.mark.parametrize(
    ("options", "frames", "saying"),
    [
        ({"chunks": (8, 100), "compression": "gzip"}, 60, "never written"),
        ({}, 0, "never written"),
        ({"compression": "lzf"}, 121, "compressed with lzf"),
    ],
)
def test_a_dataset_that_cannot_be_read_whole(yeecho, options, frames, saying):
    write(yeecho, dn=None)
    with h5py.File(yeecho.folder / "dn.h5", "r+") as file:
        dataset = file.create_dataset("fields/dn", DN.shape, "f8", **options)
        if frames:
            dataset[:frames] = DN[:frames]
    yeecho.refuses("run", REPLAY, saying=[saying])


def test_a_file_from_a_newer_hdf5(yeecho):
    path = str(ROOT / "tests/reference/newer_hdf5.h5")
    term = {"type": "file", "path": path, "x_m": "x", "time_s": "t", "relative": "dn"}
    done = yeecho("check", config_with(term), status=None)
    assert done.returncode == 0 or "newer HDF5" in done.stderr  # HDF5 2 reads it.


def test_a_replayed_total_density_has_cutoffs(yeecho):
    ramp = 2e20 * np.maximum(X - 0.03, 0)
    write(yeecho, dn=ramp * (1 + 0.02 * np.cos(2 * np.pi * TIME / 1e-8)[:, None]))
    term = {"type": "file", "path": "dn.h5", "x_m": "x", "time_s": "t", "absolute_m3": "fields/dn"}
    yeecho("run", config_with(term), "--set", "plasma.density_m3=0")
    depth = (np.array([22e9, 28e9]) / 8.97866) ** 2 / 2e20
    # Without the file there is only the density at t = 0, which is 2% above the mean. The 64
    # moments of that mean leave a tenth of that, or 0.1 mm.
    for mean in (1, 1.02):
        yeecho("analyze", "result.h5", "-o", "a.h5", "--force")
        assert_close(yeecho.read("a.h5")["correlation/x_cutoff"], 0.03 + depth / mean, atol=1e-4)
        (yeecho.folder / "dn.h5").unlink(missing_ok=True)


def test_a_start_time_of_minutes_keeps_its_precision(yeecho):
    write(yeecho, t=300 + 1e3 * TIME)
    slow = "--set", "duration_s=1e-5", "--set", "output.sample_rate_hz=2e7"
    start = "--set", "plasma.fluctuations.0.start_time_s=300"
    assert "warning" not in yeecho("check", REPLAY, *slow, *start).stderr


def test_netcdf_bytes_have_no_default_fill_value_and_a_dimension_has_no_positions(yeecho):
    netcdf = pytest.importorskip("netCDF4")
    levels = np.round((DN + 0.05) * 2550)
    assert levels.max() == 255
    expected = replayed(yeecho, dn=levels / 2550 - 0.05)
    with netcdf.Dataset(yeecho.folder / "dn.h5", "w") as file:
        for name, values in {"t": TIME, "x": X}.items():
            file.createDimension(name, values.size)
            file.createVariable(name, "f8", (name,))[:] = values
        file.createDimension("bare", X.size)
        packed = file.createGroup("fields").createVariable("dn", "u1", ("t", "x"))
        packed[:] = levels
        packed.setncatts({"scale_factor": 1 / 2550, "add_offset": -0.05})
    yeecho("run", REPLAY, "--force")
    assert_close(signal_of(yeecho.read(), "receiver"), expected, rtol=0, atol=1e-12)
    bare = "--set", "plasma.fluctuations.0.x_m=bare"
    yeecho.refuses("run", REPLAY, "--force", *bare, saying=["only a dimension"])


def test_frames_that_may_never_have_been_written(yeecho):
    for envelope, warns in ((TIME < 5e-9, True), (np.maximum(1 - TIME / 5.01e-9, 0) ** 3, False)):
        write(yeecho, dn=DN * envelope[:, None])
        assert ("[blank_frames]" in yeecho("check", REPLAY).stderr) == warns
