"""Import reads files that are only odd, and tells of those that contradict themselves."""

import gzip

import h5py
import numpy as np
import pytest
from program import assert_close
from shots import DATA, Circles, along, load, needs_data

MACHINE = Circles()
BAND = "--band", 30e9, 40e9


def command(yeecho, equilibrium=None, profiles=None):
    (yeecho.folder / "g").write_text(equilibrium or MACHINE.geqdsk())
    (yeecho.folder / "p").write_text(profiles or MACHINE.table())
    return "import", "--equilibrium", "g", "--profiles", "p", "-o", "c.json", "--force"


def header(**values):
    """Changes numbers of the header, by their places."""

    def change(numbers):
        for name, value in values.items():
            numbers[int(name[1:])] = value
        return numbers

    return MACHINE.geqdsk(header=change)


def titled(title):
    return title + "\n" + MACHINE.geqdsk().split("\n", 1)[1]


def holed(where):
    return MACHINE.geqdsk(psi=lambda psi: np.where(where(psi / 0.25 + 1.2), np.nan, psi))


ODD = {
    "plain": MACHINE.geqdsk(),
    "swapped on line 3": header(_7=-0.05, _8=-0.3, _12=-1, _14=-1, _19=-1),
    "copies left at 0": header(_11=0, _13=0, _17=0),
    "NaN in the header": header(_2=np.nan, _9=np.nan, _12=np.nan),
    "NUL in the title": titled("a" + "\0" * 47 + "   3  21  29"),
    "fourth integer": titled("  circles   0  21  29  21"),
    "number in the title": titled("shot 1 1500   3  21  29"),
    "words after the sizes": titled("  circles   3  21  29 COCOS 11 (converted)"),
    "NaN pressure": MACHINE.geqdsk(unused=lambda values: values * np.nan),
    "asterisks": MACHINE.geqdsk().replace(" 1.000000000E+00" * 5, "*" * 80),
    "no q": MACHINE.geqdsk(q=lambda q: q * np.nan),
    "NaN outside": holed(lambda psi_n: psi_n > 1.3),
    "boundary in cm": MACHINE.geqdsk(boundary=lambda points: 100 * points),
    "padded boundary": MACHINE.geqdsk(boundary=lambda points: np.r_[points, 0 * points]),
    "cut short in the boundary": MACHINE.geqdsk()[:-200],
}


@pytest.mark.parametrize("kind", ODD)
def test_an_odd_equilibrium_is_read_in_silence(yeecho, kind):
    assert yeecho(*command(yeecho, ODD[kind]), *BAND).stderr == ""
    MACHINE.check(load(yeecho))


@pytest.mark.parametrize(
    "changes", [{"_8": -0.06}, {"_17": -0.06}, {"_7": -0.29}, {"_11": -0.29}, {"_5": 1.75}]
)
def test_of_two_copies_the_one_that_fits_psi_is_taken(yeecho, changes):
    assert "[contradiction]" in yeecho(*command(yeecho, header(**changes)), *BAND).stderr
    MACHINE.check(load(yeecho))


@pytest.mark.parametrize(
    ("equilibrium", "code"),
    [
        (header(_8=-0.06, _17=-0.06), "contradiction"),
        (MACHINE.geqdsk(f=np.zeros_like), "no_toroidal_field"),
        (header(_6=0.05, _15=0.05), "contradiction"),
    ],
    ids=["boundary", "F", "axis"],
)
def test_a_doubtful_equilibrium_warns(yeecho, equilibrium, code):
    assert f"[{code}]" in yeecho(*command(yeecho, equilibrium), *BAND).stderr


@pytest.mark.parametrize(
    ("equilibrium", "saying"),
    [
        (Circles(nodes=(21, 21)).geqdsk(psi=np.transpose), "own boundary points"),
        (MACHINE.geqdsk(psi=lambda psi: -0.6 - psi), "goes the other way"),
        (holed(lambda psi_n: abs(psi_n - 0.5) < 0.02), "inside the plasma"),
    ],
    ids=["transposed", "sign", "NaN inside"],
)
def test_a_contradiction_is_refused(yeecho, equilibrium, saying):
    yeecho.refuses(*command(yeecho, equilibrium), saying=["error: g: ", saying])


@pytest.mark.parametrize("sign", [1, -1])
def test_q_places_a_table_against_toroidal_flux(yeecho, sign):
    table = MACHINE.table("Rho_Tor_Norm")
    assert yeecho(*command(yeecho, MACHINE.geqdsk(q=lambda q: sign * q), table)).stderr == ""
    MACHINE.check(load(yeecho))
    yeecho.refuses(
        *command(yeecho, MACHINE.geqdsk(q=np.zeros_like), table), saying=["g: ", "q, which is 0"]
    )
    assert "beyond 1 are left out" in yeecho(*command(yeecho, None, table + "1.1,1e18,5\n")).stderr


@pytest.mark.parametrize("change", [np.ones_like, lambda q: np.r_[q[:-1], 99]])
def test_a_q_that_does_not_fit_psi_is_replaced(yeecho, change):
    done = yeecho(*command(yeecho, MACHINE.geqdsk(q=change), MACHINE.table("rho_tor_norm")))
    assert "where its psi and F do" in done.stderr
    density, _, psi_n, _ = along(load(yeecho), [1.9, 2.1, 2.19])
    # The flux is summed over 250 strips, which leaves 1e-3 of it.
    assert_close(density, MACHINE.density(psi_n), atol=1e-3 * 5e19)


def gacode(last, blocks):
    psi_n = np.linspace(0, last, 50)
    columns = {
        "rho": MACHINE.rho(psi_n),
        "rmin": 0.5 * np.sqrt(psi_n),
        "rmaj": 1.7 + 0 * psi_n,
        "polflux": 0.25 * psi_n,
        "ne": MACHINE.density(psi_n) / 1e19,
        "te": MACHINE.temperature(psi_n) / 1e3,
    }
    return "".join(
        f"# {name}\n" + "".join(f"{k + 1} {value}\n" for k, value in enumerate(columns[name]))
        for name in [*blocks, "polflux", "ne", "te"]
    )


def test_profiles_that_end_inside_the_separatrix(yeecho):
    assert yeecho(*command(yeecho, None, gacode(1, ["rho", "rmin", "rmaj"]))).stderr == ""
    assert (
        "rho ends at 0.989" in yeecho(*command(yeecho, None, gacode(0.98, ["rho"])), *BAND).stderr
    )
    x = float(
        yeecho("cutoffs", "c.json", "--set", "plasma.temperature_eV=0")
        .stdout.split()[-1]
        .split(",")[1]
    )
    psi_n = (1 - (40e9 / 8.97866) ** 2 / 5e19) / 0.8
    # polflux is extrapolated as a straight line, which misses psi_n by 3e-4, or 0.1 mm.
    assert 2.3 - x == pytest.approx(1.7 + 0.5 * np.sqrt(psi_n), abs=2e-4)
    assert (
        "[contradiction]" in yeecho(*command(yeecho, None, gacode(0.98, ["rmin", "rmaj"]))).stderr
    )


@pytest.mark.parametrize(("edge", "warns"), [(2.2, False), (2.21, True)])
def test_a_table_with_its_own_radius(yeecho, edge, warns):
    table = f"psi_n,R [m],ne [m^-3],Te [eV]\n0,1.7,5e19,900\n1,{edge},1e19,90\n"
    assert ("[contradiction]" in yeecho(*command(yeecho, None, table)).stderr) == warns


@pytest.mark.parametrize(
    ("side", "gap", "antenna"),
    [
        ("outboard", 0.0705, 2.27),
        ("inboard", 0.0705, 1.13),
        ("outboard", 0.02, 2.3),
        ("outboard", 0.15, 2.3),
    ],
)
def test_the_antenna_stays_inside_the_wall_if_there_is_room(yeecho, side, gap, antenna):
    wall = [(1.2 - gap, -0.7), (2.2 + gap, -0.7), (2.2 + gap, 0.7), (1.2 - gap, 0.7)]
    words = *command(yeecho, MACHINE.geqdsk(wall)), "--side", side
    done = yeecho(*words)
    assert load(yeecho)["antenna"]["r_m"] == antenna
    assert (done.stderr, "no room" in done.stdout) == ("", gap == 0.02)
    yeecho(*words, "--antenna-r", 2.35 if side == "outboard" else 1.05)
    assert load(yeecho)["antenna"]["r_m"] in (2.35, 1.05)


def test_the_cutoff_is_chosen_and_named(yeecho):
    words = *command(yeecho), "--polarization", "X"
    for flags, name in [
        ((), "right"),
        (("--cutoff", "left"), "left"),
        (("--side", "inboard"), "left"),
    ]:
        assert f"{name}-hand cutoff" in yeecho(*words, *flags).stdout
        assert f"{name}-hand cutoff" in yeecho("check", "c.json").stdout
        rows = [
            line.split(",") for line in yeecho("cutoffs", "c.json", "--long").stdout.split()[1:]
        ]
        assert {row[3] for row in rows} == {name}
        r, density, loss = np.array([row[4:] for row in rows], float).T
        assert_close(density, MACHINE.density(MACHINE.psi_n(r)), rtol=5e-4)  # As in Circles.check.
        assert loss.max() < 1
    # From inboard, so thin a plasma has no right-hand cutoff behind its edge.
    (yeecho.folder / "p").write_text(Circles(peak=1e18).table())
    yeecho.refuses(*words, "--side", "inboard", "--cutoff", "right", saying=["right-hand cutoff"])
    yeecho.refuses(*words, *BAND, "--cutoff", "left", saying=["give one of them"])
    yeecho.refuses(*command(yeecho), "--cutoff", "left", saying=["--polarization X"])


def test_results_and_profiles_carry_the_flux(yeecho):
    yeecho(*command(yeecho), *BAND)
    yeecho("run", "c.json", "--set", "solver=frequency")
    yeecho("analyze", "result.h5", "-o", "a.h5")
    for file, group in [("result.h5", "plasma"), ("a.h5", "plasma"), ("a.h5", "profile")]:
        found = yeecho.read(file)
        assert_close(found[f"{group}/psi_n"], MACHINE.psi_n(found[f"{group}/R"]), atol=5e-5)


@pytest.mark.parametrize("flag", ["--equilibrium", "--profiles"])
def test_a_file_of_another_kind_is_told_what_it_is(yeecho, flag):
    words = list(command(yeecho))
    words[words.index(flag) + 1] = "other"
    other = yeecho.folder / "other"
    reads = "G-EQDSK" if flag == "--equilibrium" else "p-file, input.gacode or a table"
    h5py.File(other, "w", userblock_size=1024).close()  # As IMAS writes it.
    yeecho.refuses(*words, saying=["is an HDF5", reads, "--imas"])
    for data, kind in [(gzip.compress(b"1"), "gzip"), (b"CDF\1", "netCDF"), (b'{"a": 1}', "JSON")]:
        other.write_bytes(data)
        yeecho.refuses(*words, saying=[kind, reads])


@needs_data
def test_the_band_of_a_real_shot_is_clear_of_the_second_harmonic(yeecho):
    files = [DATA / "d3d-158115" / f"{kind}158115.04701_590" for kind in "gp"]
    words = "import", "--equilibrium", files[0], "--profiles", files[1], "--polarization", "X"
    assert yeecho(*words, "-o", "c.json").stderr == ""
    assert 75e9 < load(yeecho)["source"]["band_hz"][1] < 81e9
    assert "[cyclotron_loss]" in yeecho(*words, "-o", "d.json", "--band", 53e9, 90e9).stderr
