"""`import --2d`, on a round plasma in closed form."""

import json

import numpy as np
import pytest
from program import assert_close
from scipy.interpolate import RegularGridInterpolator
from shots import Circles, load

CIRCLES = Circles(peak=3e19)


def importing(yeecho, table=None, **changes):
    (yeecho.folder / "g").write_text(CIRCLES.geqdsk(**changes))
    (yeecho.folder / "p.csv").write_text(table or CIRCLES.table())
    return "import", "--equilibrium", "g", "--profiles", "p.csv", "--force"


def line_of_sight(yeecho, name):
    yeecho("run", name, "--set=solver=frequency", "--set=output.frequencies_hz=[3e10]", "--force")
    return yeecho.read()


AGAINST_R = "R [m], ne [1e19 m^-3]\n1.75, 3\n2.0, 2.2\n2.15, 1\n2.22, 0.2\n"


@pytest.mark.parametrize(
    ("table", "options"),
    [(None, []), (None, ["--side=inboard"]), (None, ["--antenna-z=0.15"]), (AGAINST_R, [])],
    ids=["outboard", "inboard", "above the axis", "against R"],
)
def test_the_line_of_sight_is_that_of_one_dimension(yeecho, table, options):
    arguments = *importing(yeecho, table), "--band", 25e9, 35e9, *options
    yeecho(*arguments, "-o", "line.json")
    yeecho(*arguments, "--2d", "-o", "c.json")
    assert load(yeecho)["solver"] == "fdtd2d"
    line, plane = line_of_sight(yeecho, "line.json"), line_of_sight(yeecho, "c.json")
    for name in ("R", "density", "temperature", "Bx", "By", "Bz", "psi_n"):
        wanted = line[f"plasma/{name}"]
        # Each has tables that are right to 5e-5, and psi_n adds its own error.
        assert_close(
            plane[f"plasma/{name}"], wanted, rtol=1e-3, atol=2e-5 * abs(wanted).max() + 1e-7
        )


def test_the_maps_hold_the_equilibrium(yeecho):
    yeecho(*importing(yeecho), "--2d", "--antenna-z=-0.1", "-o", "c.json")
    config = load(yeecho)
    plasma, antenna = config["plasma"], config["antenna"]

    def nodes(given):
        r, z = antenna["r_m"] - np.array(given["x_m"])[:, None], np.array(given["y_m"]) - 0.1
        return r + 0 * z, z + 0 * r, np.array(given["values"]), CIRCLES.psi_n(r, z) < 1

    r, z, values, inside = nodes(plasma["psi_n"])
    assert_close(values[inside], CIRCLES.psi_n(r, z)[inside], atol=1e-6)  # The file's digits.
    assert (values[~inside] > 1 - 1e-6).all() and values[:, [0, -1]].min() > 1.5
    poloidal = 2 * CIRCLES.FLUX / CIRCLES.minor**2
    for axis, closed_form in {
        "x": lambda r, z: -poloidal * z / r,
        "y": lambda r, z: -poloidal * (r - CIRCLES.AXIS) / r,
        "z": lambda r, z: CIRCLES.f(np.minimum(CIRCLES.psi_n(r, z), 1)) / r,
    }.items():
        r, z, values, inside = nodes(plasma["magnetic_field_T"][axis])
        assert_close(values[inside], closed_form(r, z)[inside], atol=1e-4)  # As on the line.


def test_no_plasma_lies_where_the_flux_falls_again(yeecho):
    def with_coil(psi):
        r, z = np.meshgrid(CIRCLES.r, CIRCLES.z)
        return psi - 0.5 * np.exp(-((r - 2.3) ** 2 + (z - 0.42) ** 2) / 0.08**2)

    yeecho(*importing(yeecho, psi=with_coil), "--2d", "-o", "c.json")
    given = load(yeecho)["plasma"]["psi_n"]
    psi_n = RegularGridInterpolator((given["x_m"], given["y_m"]), given["values"])
    assert psi_n((0, 0.42)) > 1.3


@pytest.mark.parametrize("elevation", [2, -10, 25])
def test_k_perp_is_that_of_a_round_plasma(yeecho, elevation):
    options = "--2d", "--elevation", elevation, "--waist", 0.03, "--frequency", 28e9, 40e9
    found = json.loads(yeecho(*importing(yeecho), *options, "-o", "c.json", "--json").stdout)
    rays = {name: np.array(values) for name, values in found["cutoffs"].items()}
    radius = np.hypot(rays["r_m"] - CIRCLES.AXIS, rays["z_m"])
    miss = (found["antenna"]["r_m"] - CIRCLES.AXIS) * abs(np.sin(np.radians(elevation)))
    wanted = 4 * np.pi * rays["frequency_hz"] / 299792458 * miss / radius
    assert_close(rays["k_perp_per_m"], wanted, rtol=0.01)
    assert_close(rays["psi_n"], (radius / CIRCLES.minor) ** 2, atol=2e-4)
    assert load(yeecho)["source"]["waist_m"] == 0.03


def test_the_antenna_steps_back_into_vacuum_and_the_density_can_be_swept(yeecho):
    wall = [(1.1, -0.7), (2.27, -0.7), (2.27, 0.7), (1.1, 0.7)]
    arguments = *importing(yeecho, wall=wall), "--frequency", 18e9, "-o", "c.json"
    yeecho(*arguments)
    assert load(yeecho)["antenna"]["r_m"] == 2.269
    assert "behind it" in yeecho(*arguments, "--2d").stdout
    sweep = "--set=sweep.plasma.density_m3.scale=[1, 2]"
    x = json.loads(yeecho("cutoffs", "c.json", sweep, "--json").stdout)["x_m"]
    assert x[0] - x[1] == pytest.approx(0.01 * np.log(2), rel=1e-3)  # In the scrape-off layer.


@pytest.mark.parametrize(
    ("options", "saying"),
    [
        (["--elevation=10"], ["--elevation", "--2d"]),
        (["--2d", "--elevation=100"], ["--elevation", "-90 and 90"]),
        (["--2d", "--waist=20"], ["--waist", "metres"]),
        (["--2d", "--waist=1e-3"], ["waist_m", "or more"]),
        (["--frequency=60"], ["--frequency", "60e9"]),
        (["--frequency=3e10", "--band", 2e10, 4e10], ["--frequency", "--band"]),
    ],
)
def test_bad_options(yeecho, options, saying):
    yeecho.refuses(*importing(yeecho), *options, "-o", "c.json", saying=saying)


def test_a_table_alone_has_no_flux_surfaces(yeecho):
    importing(yeecho, AGAINST_R)
    yeecho.refuses("import", "--profiles=p.csv", "--2d", "-o", "c.json", saying=["--equilibrium"])
