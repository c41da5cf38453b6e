"""From a machine's files, or a table, to an echo."""

import numpy as np
import pytest
from program import assert_close
from shots import DATA, SHOT_FILES, assert_midplane, load, needs_data, options_of

SHOTS = [shot for shot, words in SHOT_FILES.items() if words[0].startswith("--equilibrium")]
LARGEST_ERROR = 0.01  # Above this error in the reflection, yeecho itself warns.
RAMP = "x [cm];ne [1e19 m^-3]\n5;0\n25;1,0\n"


def from_table(yeecho, text, name="table.csv"):
    (yeecho.folder / name).write_text(text)
    return "import", "--profiles", name, "-o", "c.json"


def from_shot(shot):
    return "import", *options_of(shot), "-o", "c.json"


def from_small_tokamak(yeecho):
    """Circular flux surfaces, R = 0.5 m and a = 0.12 m, at 0.9 T."""
    r, z = np.meshgrid(np.linspace(0.3, 0.7, 17), np.linspace(-0.2, 0.2, 21))
    psi = 0.003 * ((r - 0.5) ** 2 + z**2) / 0.12**2
    header = [0.4, 0.4, 0.5, 0.3, 0, 0.5, 0, 0, 0.003, 0.9, 6e4, *[0] * 9]
    numbers = np.concatenate([header, np.full(4 * 17, 0.45), psi.ravel()])
    (yeecho.folder / "g").write_text("17 21\n" + "\n".join(f"{n:16.9E}" for n in numbers))
    table = "psi_n ne[1e19/m^3] Te[eV]\n0 2 500\n0.8 1.3 200\n1 0.3 20\n"
    return *from_table(yeecho, table), "--equilibrium", "g"


def verified_error(yeecho, cells):
    yeecho("run", "c.json", "--set", f"grid.cells={cells}", "--set", "output.snapshots=0")
    return yeecho.read()["@verified_error"]


def test_a_table_gives_the_delay_of_a_linear_ramp(yeecho):
    yeecho(*from_table(yeecho, RAMP), "--band", 18e9, 24e9)
    assert load(yeecho)["grid"] == {"length_m": 0.25}
    assert verified_error(yeecho, 1001) < LARGEST_ERROR
    result = yeecho.read()
    depth = 0.2 * (result["reflection/frequency"] / 8.97866) ** 2 / 1e19
    # The ramp's foot reflects 1 / (8 k depth) = 0.4% of the wave, and moves the delay by as much.
    expected = (2 * 0.05 + 4 * depth) / 299792458
    assert_close(result["reflection/group_delay"], expected, rtol=0.015)


def test_the_longest_table_allowed_makes_a_config(yeecho):
    x = np.linspace(0.05, 0.25, 200_000)
    rows = "".join(f"{at:.9f},{5e19 * (at - 0.05):.7e}\n" for at in x)
    yeecho(*from_table(yeecho, "x [m],ne [m^-3]\n" + rows), "--band", 18e9, 24e9)
    table = load(yeecho)["plasma"]["density_m3"]
    # Import follows its rows to 5e-5.
    assert_close(np.interp(0.15, table["x_m"], table["values"]), 5e18, rtol=5e-5)
    yeecho("check", "c.json")


@pytest.mark.parametrize("side", ["outboard", "inboard"])
@pytest.mark.parametrize("mode", ["O", "X"])
def test_a_tokamak_runs_as_imported(yeecho, side, mode):
    flags = "--side", side, "--polarization", mode, "--antenna-z", -0.02
    assert "warning" not in yeecho(*from_small_tokamak(yeecho), *flags).stderr
    config = load(yeecho)
    r = 0.5 + (1 if side == "outboard" else -1) * 0.218
    assert config["antenna"] == {"r_m": pytest.approx(r), "z_m": -0.02, "side": side}
    # The separatrix is found to well under the equilibrium's own spacing of 25 mm.
    assert config["source"]["aligned_at_m"] == pytest.approx(0.1, abs=1e-3)
    assert verified_error(yeecho, 1501) < LARGEST_ERROR
    # The field's shear gives a little to the other mode; nothing is absorbed or passes through.
    assert yeecho.read()["reflection/amplitude"].min() > 0.9


def test_the_band_stays_below_a_hump_and_a_flat_top(yeecho):
    yeecho(*from_table(yeecho, "x [m],ne [1e19 m^-3]\n0.1,0\n0.15,4\n0.25,3.5\n0.4,5\n0.6,5\n"))
    low, high = load(yeecho)["source"]["band_hz"]
    hump = 8.97866 * np.sqrt(4e19)
    assert low < 0.3 * hump
    assert 0.9 * hump < high < 0.99 * hump


def test_cells_are_added_for_a_band_that_needs_them(yeecho):
    yeecho(*from_table(yeecho, "x [m],ne [1e21 m^-3]\n0.1,0\n1,2\n"), "--band", 3e11, 3.5e11)
    assert int(yeecho("check", "c.json").stdout.split()[1]) > 21203


def test_file_names_stay_text(yeecho):
    name = 'a "b" \\ {0} */ \n}// é.csv'
    (yeecho.folder / name).parent.mkdir(parents=True)
    yeecho(*from_table(yeecho, RAMP, name))
    assert name in load(yeecho)["description"]
    yeecho("check", "c.json")


def test_bad_input_is_refused_and_nothing_is_lost(yeecho):
    command = from_table(yeecho, RAMP)
    yeecho.refuses(*command, "--band", 50, 75, saying=["--band", "in Hz"])
    yeecho.refuses(*command, "--band", 75e9, 50e9, saying=["lower frequency first"])
    yeecho.refuses(*command, "--polarization", "x", saying=["needs a magnetic field"])
    yeecho.refuses(*command, "--sol-decay", 0, saying=["--sol-decay"])
    yeecho.refuses(*command, "--equilibrium", "absent", saying=["absent: cannot be read"])
    yeecho.refuses(*command[:-1], "table.csv", "--force", saying=["table.csv"])
    yeecho(*command)
    yeecho.refuses(*command, saying=["--force"])
    yeecho(*command, "--force")
    thin = from_table(yeecho, "x [m],ne [m^-3]\n0,0\n1,5\n")
    yeecho.refuses(*thin, "--force", saying=["peaks at 5 m^-3"])
    with (yeecho.folder / "table.csv").open("wb") as file:
        file.truncate(10**9)
    yeecho.refuses(*command, "--force", saying=["limit of 64 MB"])


@needs_data
@pytest.mark.parametrize("shot", SHOTS)
def test_real_shots_match_their_midplane(yeecho, shot):
    assert "warning" not in yeecho(*from_shot(shot)).stderr
    assert_midplane(load(yeecho), shot)


@needs_data
@pytest.mark.parametrize("mode", ["O", "X"])
@pytest.mark.parametrize("shot", SHOTS)
def test_real_shots_run(yeecho, shot, mode):
    # SPARC's whole bands need 20 000 cells or more, so only its pedestal is probed.
    pedestal = {"O": ["--band", 85e9, 110e9], "X": ["--band", 302e9, 310e9]}
    band = pedestal[mode] if shot == "sparc-prd" else []
    yeecho(*from_shot(shot), "--polarization", mode, *band)
    assert verified_error(yeecho, "auto") < LARGEST_ERROR


@needs_data
def test_an_equilibrium_on_an_oblong_grid_takes_a_table(yeecho):
    command = from_table(yeecho, "rho_pol,ne [m^-3],Te [keV]\n0,5e19,2\n1,1e19,0.1\n")
    assert "warning" not in yeecho(*command, "--equilibrium", DATA / "asdex/asdex.geqdsk").stderr
    config = load(yeecho)
    field = config["plasma"]["magnetic_field_T"]
    # The field is the file's F / R on the axis, to the 5e-5 with which import follows a profile.
    # The poloidal field vanishes there, but for the spline's error of 0.2% of the total.
    assert field["z"]["values"][-1] == pytest.approx(-4.247854640 / 1.657915831, rel=1e-4)
    assert abs(field["y"]["values"][-1]) < 0.005
