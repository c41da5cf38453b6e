"""Real shots, a made-up one in closed form, and ways to read what `import` makes of them."""

import json
import re
from dataclasses import dataclass

import numpy as np
import pytest
from program import SHARED, assert_close
from scipy.interpolate import PchipInterpolator

DATA = SHARED / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason=f"there is no {DATA}")


def _files(equilibrium, profiles):
    return ["--equilibrium={}/" + equilibrium, "--profiles={}/" + profiles]


# The options of each shot that has profiles. Its folder takes the place of {}.
SHOT_FILES = {
    "d3d-158115": _files("g158115.04701_590", "p158115.04701_590"),
    "nstx-139034": _files("g139034.00610", "p139034.00610"),
    "d3d-128913": _files("g128913.01500", "input.gacode"),
    "cmod-1101014030": _files("example.gfile", "example.input.gacode"),
    "sparc-prd": _files("2 - SPARC_DN_PRD_freegs_20221013", "5 - transp_20221013.txt"),
    "step-echd": ["--imas={}"],
    "iter-hybrid": [
        "--imas={}/ITERhybrid_COCOS17_IDS_ddv4.nc",
        "--profiles={}/made_up_profiles.csv",
    ],
    "d3d-lmode": ["--imas={}/D3D_standard_Lmode.json"],
}


def options_of(shot):
    return [word.format(DATA / shot) for word in SHOT_FILES[shot]]


def load(yeecho, name="c.json"):
    return json.loads(re.sub(r"(?m)^ *//.*$", "", (yeecho.folder / name).read_text()))


def along(config, radii):
    """The imported density, temperature, psi_n and (B_R, B_Z, B_phi), seen from outboard."""
    plasma = config["plasma"]

    def at(table):
        x = config["antenna"]["r_m"] - np.array(radii)
        return PchipInterpolator(table["x_m"], table["values"])(x)

    field = np.array([at(plasma["magnetic_field_T"][axis]) for axis in "xyz"])
    profiles = (at(plasma[key]) for key in ("density_m3", "temperature_eV", "psi_n"))
    return *profiles, field * [[-1], [1], [1]]


def assert_midplane(config, shot, field_error=0.002):
    expected = json.loads((DATA / shot / "midplane.expected.json").read_text())
    density, temperature, psi_n, field = along(config, expected["R_m"])
    # Both copy the axis from the file, and round it to a micrometre.
    assert config["antenna"]["z_m"] == pytest.approx(expected["Z_axis_m"], abs=1e-6)
    separatrix = config["antenna"]["r_m"] - config["source"]["aligned_at_m"]
    # The rest come from another program's splines through the same data. Two interpolants may
    # differ by 0.2 mm in the separatrix, by 1% on a steep pedestal, and by 0.2% in the field.
    assert separatrix == pytest.approx(expected["R_separatrix_m"], abs=2e-4)
    assert_close(psi_n, expected["psi_n"], atol=1e-3)
    assert_close(density, expected["ne_m3"], rtol=0.01)
    assert_close(temperature, expected["Te_eV"], rtol=0.01)
    wanted = np.array([expected[key] for key in ("B_R_T", "B_Z_T", "B_phi_T")])
    assert (np.linalg.norm(field - wanted, axis=0) < field_error * abs(wanted[2])).all()


@dataclass
class Circles:
    """Circular surfaces round R = 1.7 m. F is chosen so that q goes as 1 + psi_n / 5."""

    minor: float = 0.5
    peak: float = 5e19
    nodes: tuple[int, int] = (21, 29)
    rows: int = 31
    psi_sign: int = 1
    AXIS, FLUX = 1.7, 0.25

    def __post_init__(self):
        self.r = np.linspace(1.0, 2.4, self.nodes[0])
        self.z = np.linspace(-0.8, 0.8, self.nodes[1])
        self.surfaces = np.linspace(0, 1, self.rows) ** 1.5
        self.current = (
            4 * np.pi * self.FLUX / (4e-7 * np.pi * np.sqrt(self.AXIS**2 - self.minor**2))
        )
        angle = np.linspace(0, 2 * np.pi, self.rows)
        self.boundary = self.AXIS + self.minor * np.cos(angle), self.minor * np.sin(angle)

    def psi_n(self, r, z=0):
        return ((r - self.AXIS) ** 2 + z**2) / self.minor**2

    def psi(self, psi_n):
        """In Wb/rad."""
        return self.psi_sign * self.FLUX * (psi_n - 1.2)

    def rho(self, psi_n):
        return np.sqrt((psi_n + psi_n**2 / 10) / 1.1)

    def f(self, psi_n):
        return (1 + psi_n / 5) * 1.8 * np.sqrt(self.AXIS**2 - self.minor**2 * psi_n)

    def density(self, psi_n):
        return self.peak * (1 - 0.8 * psi_n)

    def temperature(self, psi_n):
        return 2000 - 1900 * psi_n

    def geqdsk(self, wall=(), **changes):
        """`changes` replace a part by a function of it."""
        psi_n, axis, edge = np.linspace(0, 1, self.r.size), self.psi(0), self.psi(1)
        header = [1.4, 1.6, self.AXIS, 1, 0, self.AXIS, 0, axis, edge, 2, self.current]
        parts = {
            "header": np.array([*header, axis, 0, self.AXIS, 0, 0, 0, edge, 0, 0]),
            "f": self.f(psi_n),
            "unused": np.ones(3 * psi_n.size),
            "psi": self.psi(self.psi_n(*np.meshgrid(self.r, self.z))),
            "q": 1 + psi_n / 5,
            "boundary": np.transpose(self.boundary),
            "wall": np.array(wall),
        }
        parts = {name: changes.get(name, np.array)(part) for name, part in parts.items()}
        text = f"{'  circles':48}   0{self.r.size:4}{self.z.size:4}\n"
        for name, part in parts.items():
            text += f"{len(part):5}{len(wall):5}\n" if name == "boundary" else ""
            for row in np.split(part.ravel(), range(5, part.size, 5)):
                text += "".join(f"{value:16.9E}" for value in row) + "\n"
        return text

    def table(self, against="psi_n"):
        psi_n = self.surfaces
        first = psi_n if against == "psi_n" else self.rho(psi_n)
        rows = zip(first, self.density(psi_n), self.temperature(psi_n), strict=True)
        return f"{against}, ne [m^-3], Te [eV]\n" + "".join(f"{a},{b},{c}\n" for a, b, c in rows)

    def check(self, config):
        r = self.AXIS + self.minor * np.array([0.2, 0.5, 0.8, 0.98])
        psi_n = self.psi_n(r)
        density, temperature, label, field = along(config, r)
        # A spline holds this psi exactly. Monotone cubics through 31 rows are right to 1e-4, and
        # import's own tables to 5e-5.
        assert_close(label, psi_n, atol=5e-5)
        assert_close(density, self.density(psi_n), rtol=5e-4)
        assert_close(temperature, self.temperature(psi_n), rtol=1e-3)
        poloidal = -2 * self.FLUX * (r - self.AXIS) / self.minor**2 / r
        assert_close(field, [0 * r, poloidal, self.f(psi_n) / r], atol=1e-4)
