"""Values from Python reach the program as they were meant, or are refused."""

import numpy as np
import pytest
from package import CPU, api
from program import assert_same, pulse

xr = pytest.importorskip("xarray")
FIELD = "plasma.magnetic_field_T.z"


@pytest.fixture(params=["xarray", "pint", "astropy.units"])
def with_unit(request):
    module = pytest.importorskip(request.param)
    if request.param == "xarray":
        return lambda value, unit: xr.DataArray(value, attrs={"units": unit})
    return module.Quantity


@pytest.mark.parametrize(
    ("key", "value", "unit", "wanted"),
    [
        (FIELD, 5.0, "kG", "T"),
        ("plasma.temperature_eV", 2.0, "keV", "eV"),
        ("plasma.density_m3", 1e13, "cm**-3", "m-3"),
        ("plasma.density_m3.x_m", [0.0, 9.0], "cm", "m"),
        ("plasma.collision_rate_per_s", 1.0, "1/ms", "1/s"),
        ("plasma.fluctuations.0.rms", 2.0, "cm/m", "a pure number"),
        ("source.band_hz", [20.0, 30.0], "GHz", "Hz"),
        ("source.polarization", 0.5, "rad", "deg"),
        ("sweep.grid.length_m", [1.0, 2.0], "T", "m"),
        ("parameters.n0", 5.0, "mm", "the unit that its formulas need"),
        ("parameters.n0", 0.3, "rad", "the unit that its formulas need"),
    ],
)
def test_another_unit_is_refused(with_unit, key, value, unit, wanted):
    with pytest.raises(api.InputError, match=f"^{key}: has the unit .*convert it to {wanted}"):
        api.check(pulse(), overrides={key: with_unit(value, unit)})


def test_a_unit_is_found_anywhere(with_unit):
    with pytest.raises(api.InputError, match=r"^source\.band_hz\.1: "):
        api.run(pulse(source={"band_hz": [20e9, with_unit(30.0, "GHz")]}))
    with pytest.raises(api.InputError, match="^edge: "):
        api.analyze("result.h5", edge=with_unit(3.0, "cm"))
    with pytest.raises(api.InputError, match="^band: "):
        api.import_shot(profiles="table.csv", band=with_unit([20.0, 30.0], "GHz"))
    with pytest.raises(api.InputError, match="^frequency: "):
        api.signal(with_unit([20.0, 30.0], "GHz"), [1, 1])


def test_the_keys_own_unit_is_taken(with_unit):
    def cutoffs(carrying):
        x = np.linspace(0.05, 0.15, 11)
        table = {"x_m": carrying(x, "m"), "values": carrying(3e20 * (x - 0.05), "m**-3")}
        config = pulse(plasma={"density_m3": table, "temperature_eV": carrying(900.0, "eV")})
        config["parameters"] = {"f": carrying(0.7, "T*m")}
        settings = {FIELD: "f / (1.5 - x)", "source.band_hz": carrying([20e9, 30e9], "Hz")}
        return api.cutoffs(config, overrides=settings).x

    assert_same(cutoffs(with_unit), cutoffs(lambda value, _: value))


@pytest.mark.parametrize("unit", ["m-3", "m^-3", "1/m3", "/m^3", "m⁻³", "m^{-3}", "1 / meter ** 3"])
def test_spellings_of_a_unit(unit):
    density = xr.DataArray(3e19, attrs={"units": unit})
    assert api.cutoffs(pulse(), overrides={"plasma.density_m3": density}).sizes["frequency"] > 0


@pytest.mark.parametrize("unit", ["1e19 m-3", "10^19 m^-3", "1e19/m3", "m3", "Mm-3"])
def test_a_scaled_unit_is_another_unit(unit):
    with pytest.raises(api.InputError, match="convert it to m-3"):
        api.cutoffs(pulse(plasma={"density_m3": xr.DataArray(3e19, attrs={"units": unit})}))


@pytest.mark.parametrize("name", ["unit", "Units"])
def test_other_names_of_the_attribute(name):
    with pytest.raises(api.InputError, match="convert it to T"):
        api.cutoffs(pulse(), overrides={FIELD: xr.DataArray(5.0, attrs={name: "kG"})})


def test_cutoffs_passes_the_warnings_on():
    with pytest.warns(api.YeechoWarning, match="doubtful_unit"):
        api.cutoffs(pulse(plasma={"magnetic_field_T": {"z": 500}}))


def test_a_large_table_in_overrides():
    x = np.linspace(0.05, 0.15, 100_000)
    table = {"x_m": x, "values": 3e20 * (x - 0.05)}
    data = api.run(pulse(), overrides={"plasma.density_m3": table}, **CPU)
    assert_same(data.config["plasma"]["density_m3"]["values"], table["values"])


@pytest.mark.parametrize(
    "values", [[0, np.nan], np.array([0, np.inf]), np.ma.masked_equal([0, 9], 9)]
)
def test_a_missing_value_is_named(values):
    with pytest.raises(api.InputError, match=r"^plasma\.density_m3\.values.*is NaN or infinity"):
        api.run(pulse(), overrides={"plasma.density_m3": {"x_m": [0, 1], "values": values}})


def test_nan_in_a_table_on_the_command_line(yeecho):
    setting = 'plasma.density_m3={"x_m": [0, 1], "values": [0, NaN]}'
    yeecho.refuses("run", pulse(), "--set", setting, saying=["row 2", "NaN and infinity"])


@pytest.mark.parametrize("text", ["158115", "1.50", "true", "[draft]", '{"a": 1}'])
def test_a_description_is_text_whatever_it_looks_like(yeecho, text):
    yeecho("run", pulse(), "--set", f"description={text}")
    assert api.open(yeecho.folder / "result.h5").config["description"] == text


def test_overrides_from_a_file_come_first(yeecho):
    text = "\ufeffdescription=from a file\r\n\r\n# A note\r  grid.cells = 701 \r\n"
    (yeecho.folder / "changes.txt").write_bytes(text.encode())
    yeecho("run", pulse(), "--set", "grid.cells=801", "--set-from", "changes.txt")
    config = api.open(yeecho.folder / "result.h5").config
    assert (config["description"], config["grid"]["cells"]) == ("from a file", 801)
    yeecho.refuses("check", pulse(), "--set-from", "absent.txt", saying=["absent.txt"])
    (yeecho.folder / "changes.txt").write_text("\ngrid.cells 701")
    yeecho.refuses("check", pulse(), "--set-from", "changes.txt", saying=["changes.txt: line 2"])
