"""Gaussian beams on a cold plasma in x and y, with B0 along z, in the frequency domain.

With ny = -i/k d/dy and a prime for -i/k d/dx, the two tangential fields (e, g) obey
    O mode, (Ez, -cBy):  e' = g,          g' = eps_zz e - ny ny e
    X mode, (Ey, cBz):   e' = g + ny Ex,  g' = eps_yx Ex + eps_yy e,
                         Ex = -(ny g + eps_xy e) / eps_xx
which is regular at the cutoffs. y is Fourier collocation, with a perfectly matched layer outside
each side of the box. All solutions that leave through the far end are marched to x = 0 in
eighth-order Runge-Kutta steps, and recombined after each. Beyond the box, the plasma keeps the
values of the box's edge. It shares nothing with yeecho.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from scipy import constants as si
from scipy import fft, linalg
from scipy.integrate import DOP853

Array = np.ndarray
Profile = Callable[[Array, Array], Array] | float
Mode = Literal["O", "X"]


@dataclass(frozen=True)
class Plasma:
    """The box is 0 <= x <= length, |y| <= height / 2. Profiles are numbers or functions."""

    length: float
    height: float
    density: Profile
    field: Profile = 0.0
    collisions: Profile = 0.0


@dataclass(frozen=True)
class Antenna:
    waist: float
    y: float = 0.0
    elevation_deg: float = 0.0

    def launch(self, k: float, y: Array) -> tuple[Array, Array]:
        """u and -i/k du/dx at x = 0, with u = 1 at the antenna's centre."""
        phi = np.pi * ((np.arange(2000) + 0.5) / 2000 - 0.5)
        a = np.exp((k * self.waist) ** 2 * (np.cos(phi - np.radians(self.elevation_deg)) - 1) / 2)
        waves = np.exp(1j * k * np.outer(y - self.y, np.sin(phi))) * a / a.sum()
        return waves.sum(1), waves @ np.cos(phi)


@dataclass(frozen=True)
class Mesh:
    steps: float = 6.0  # along x, per vacuum wavelength
    points: float = 5.0  # along y, per vacuum wavelength
    layer: float = 4.0  # thickness of each matched layer, in vacuum wavelengths
    stretch: float = 3.0  # its largest Im(dy~/dy)


def _at(profile: Profile, x: Array, y: Array) -> Array:
    return (profile(x, y) if callable(profile) else profile) + np.zeros(np.broadcast(x, y).shape)


def susceptibility(p: Plasma, f: float, x: Array, y: Array) -> tuple[Array, Array, Array]:
    """(eps - 1) / density: its parts xx = yy, xy = -yx, and zz."""
    w = 2 * np.pi * f
    unit = si.e**2 / (si.epsilon_0 * si.m_e * w**2)
    gyro, u = si.e * _at(p.field, x, y) / (si.m_e * w), 1 + 1j * _at(p.collisions, x, y) / w
    return -unit * u / (u**2 - gyro**2), 1j * unit * gyro / (u**2 - gyro**2), -unit / u


class _Equations:
    """States have the shape (2, solution, y), and hold e and g."""

    def __init__(self, p: Plasma, f: float, mode: Mode, mesh: Mesh) -> None:
        self.p, self.f, self.mode, wavelength = p, f, mode, si.c / f
        period = p.height + 2 * mesh.layer * wavelength
        n = fft.next_fast_len(int(np.ceil(mesh.points * period / wavelength)))
        self.dy = period / n
        self.y = (np.arange(n) - (n - 1) / 2) * self.dy
        self.clamped = np.clip(self.y, -p.height / 2, p.height / 2)
        depth = abs(self.y - self.clamped) / (mesh.layer * wavelength)
        self.shrink = 1 / (1 + 1j * mesh.stretch * np.sin(np.pi / 2 * depth) ** 4)
        self.index = fft.fftfreq(n, self.dy / wavelength)

    def ny(self, u: Array) -> Array:
        return fft.ifft(fft.fft(u) * self.index, overwrite_x=True) * self.shrink

    def permittivity(self, x: float) -> tuple[Array, Array, Array]:
        at = np.asarray(x), self.clamped
        xx, xy, zz = _at(self.p.density, *at) * np.array(susceptibility(self.p, self.f, *at))
        if self.mode == "X" and np.any((xx.real <= -1) & (xx.imag == 0)):
            raise ValueError(
                "the upper-hybrid resonance is in the box: end the box before it, or add collisions"
            )
        return 1 + xx, xy, 1 + zz

    def slope(self, x: float, state: Array) -> tuple[Array, Array]:
        (e, g), (xx, xy, zz) = state, self.permittivity(x)
        if self.mode == "O":
            return g, zz * e - self.ny(self.ny(e))
        ex = (self.ny(g) + xy * e) * (-1 / xx)
        return g + self.ny(ex), xx * e - xy * ex

    def leaving(self) -> Array:
        """The solutions that decay or travel onwards, if the last plasma goes on for ever."""
        n = len(self.y)
        system = np.hstack(
            self.slope(self.p.length, np.array(np.hsplit(np.eye(2 * n, dtype=complex), 2)))
        ).T
        _, vectors, count = linalg.schur(system, "complex", sort=lambda nx: nx.real + nx.imag > 0)
        if count != n:
            raise ValueError("cannot tell the leaving waves from the arriving ones at the far end")
        return np.array(np.hsplit(vectors[:, :n].T, 2))


def _step(
    slope: Callable[[float, Array], tuple[Array, Array]],
    x: float,
    h: float,
    k: float,
    state: Array,
    stages: Array,
) -> Array:
    def advance(weights: Array) -> Array:
        return state + np.tensordot(1j * k * h * weights, stages[: len(weights)], 1)

    for i, (weights, c) in enumerate(zip(DOP853.A, DOP853.C, strict=True)):
        stages[i, 0], stages[i, 1] = slope(x + c * h, advance(weights[:i]) if i else state)
    return advance(DOP853.B)


def solve(p: Plasma, f: float, mode: Mode, antennas: Sequence[Antenna], mesh: Mesh) -> Array:
    """s[i, j] is what antenna i receives when antenna j launches."""
    k, eq = 2 * np.pi * f / si.c, _Equations(p, f, mode, mesh)
    x, h = np.linspace(
        0, p.length, int(np.ceil(mesh.steps * p.length * f / si.c)) + 1, retstep=True
    )
    one, inside = np.eye(len(eq.y)), eq.y == eq.clamped
    u_in, v_in = np.array([a.launch(k, eq.y) for a in antennas]).swapaxes(0, 1)
    if abs(u_in[:, ~inside]).max() > 1e-6:
        raise ValueError("an antenna's beam does not fit into the box")

    state = eq.leaving()
    step = partial(
        _step, eq.slope, h=-h, k=k, stages=np.empty((len(DOP853.B), *state.shape), complex)
    )
    for i in reversed(range(len(x))):
        mix = linalg.inv((state[0] + state[1]) / 2, check_finite=False)
        echo = mix @ state[0] - one
        state = np.array([one + echo, one - echo])
        if i:
            state = step(x=x[i], state=state)

    u, v = state if mode == "O" else state[::-1]
    nx = np.sqrt(1j) * linalg.sqrtm(
        -1j * (one - eq.ny(eq.ny(one)))
    )  # in vacuum, v = u nx for an ingoing wave
    weights = linalg.solve((u @ nx + v).T, 2 * v_in.T).T
    power = (u_in * v_in.conj()).real.sum(1) * eq.dy
    return (
        (1 if mode == "O" else -1)
        * v_in
        @ (weights @ u - u_in).T
        * eq.dy
        / np.sqrt(np.outer(power, power))
    )
