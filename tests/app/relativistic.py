"""Fully relativistic rays across the field, by another method than yeecho's.

X = wp^2/w^2 and Y = wc/w hold the rest mass, mu = m c^2/Te, u = p/(m c), and the time factor is
exp(-i w t). The tensor is a series in N^2 that is exact in the temperature. It needs Y above 0.2.
`trace` is geometrical optics, so it lacks the echo of an absorbing layer. `wave_echo` has that.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import factorial
from typing import Literal, NamedTuple

import numpy as np
from numpy.polynomial.legendre import leggauss
from numpy.polynomial.polynomial import polyval
from scipy import constants as si
from scipy import sparse
from scipy.optimize import brentq
from scipy.sparse.linalg import spsolve
from scipy.special import beta, kve

Array = np.ndarray
Profile = Callable[[Array], Array]
Mode = Literal["O", "X"]
REST_ENERGY_EV = si.m_e * si.c**2 / si.e
# Kinetic energies over Te. Their path at 45 degrees passes each resonance on the causal side.
STEP = 0.17
ENERGY = np.exp(np.arange(-10, 4.7, STEP) + 0.25j * np.pi)


@dataclass(frozen=True)
class Plasma:
    length: float
    density: Profile
    field: Profile  # its magnitude
    temperature: Profile  # eV

    def local(self, x: Array, f: float) -> tuple[Array, Array, Array]:
        w = 2 * np.pi * f
        mu = REST_ENERGY_EV / np.maximum(self.temperature(x), 0.01)
        return (
            self.density(x) * si.e**2 / (si.epsilon_0 * si.m_e * w**2),
            self.field(x) * si.e / (si.m_e * w),
            mu,
        )


class Echo(NamedTuple):
    cutoff_m: float
    phase_rad: float
    delay_s: float
    loss_db: float  # there and back


@cache
def _weights(order: int) -> Array:
    """[part, n, j]: the pitch average of the Bessel products of harmonic n, at (N u / 2Y)^2j."""

    def product(a: int, b: int, j: int) -> float:
        sign, a, b = (-1) ** (min(a, 0) + min(b, 0)), abs(a), abs(b)
        k = j - (a + b) // 2
        return (
            0
            if k < 0
            else sign
            * (-1) ** k
            * factorial(2 * j)
            / np.prod([float(factorial(i + k)) for i in (0, a, b, a + b)])
        )

    parts = (-1, -1, 2, 0.5, 4), (1, 1, 2, 0.5, 4), (-1, 1, 2, 0.5, 4), (0, 0, 1, 1.5, 2)
    return np.array(
        [
            [
                [product(n + a, n + b, j) * beta(j + sin, cos) / share for j in range(order + 1)]
                for n in range(-order - 1, order + 2)
            ]
            for a, b, sin, cos, share in parts
        ]
    )


def series(big_x: Array, big_y: Array, mu: Array, order: int = 8) -> Array:
    """[j, part, point]: the coefficient of N^2j in R, L, C and P. With k along x and B along z,
    eps_xx and eps_yy are (R + L)/2 + C and - C, eps_xy = -i (R - L)/2, and eps_zz = P."""
    kinetic = ENERGY / mu[:, None]
    u2 = kinetic * (2 + kinetic)
    measure = (mu / kve(2, mu))[:, None] * STEP * ENERGY * np.exp(-ENERGY) * u2 * np.sqrt(u2)
    larmor = np.cumprod(np.stack([measure] + order * [u2 / (2 * big_y[:, None]) ** 2], -1), -1)
    resonance = 1 / (
        (1 - np.outer(big_y, np.arange(-order - 1, order + 2)))[:, :, None] + kinetic[:, None, :]
    )
    terms = -big_x * np.einsum("cnj,pnj->jcp", _weights(order), resonance @ larmor)
    terms[0, [0, 1, 3]] += 1
    return terms


def index2(big_x: Array, big_y: Array, mu: Array, mode: Mode, order: int = 8) -> Array:
    """N^2, by Newton's method from the first order. X takes the smaller root, not Bernstein's."""
    terms = series(big_x, big_y, mu, order)
    (r0, l0, _, p0), (r1, l1, c1, p1) = terms[:2]
    a, b = r1 * l1 - c1**2 - (r1 + l1) / 2 - c1, r0 * l1 + r1 * l0 - (r0 + l0) / 2
    n2 = (
        p0 / (1 - p1)
        if mode == "O"
        else -2 * r0 * l0 / (b * (1 + np.sqrt(1 - 4 * a * r0 * l0 / b**2)))
    )

    def residual(n2: Array) -> Array:
        right, left, cross, along = polyval(n2, terms, tensor=False)
        return (
            along - n2
            if mode == "O"
            else right * left - cross**2 - n2 * ((right + left) / 2 + cross)
        )

    for _ in range(30):
        change = residual(n2) * 2e-6 / (residual(n2 + 1e-6) - residual(n2 - 1e-6))
        n2 = n2 - change
        if np.all(abs(change) < 1e-12):
            return n2
    raise ArithmeticError("no root: the wave meets a resonance or the Bernstein wave")


def _roots(function: Profile, end: float) -> list[float]:
    x = np.linspace(0, end, 401)
    return [
        brentq(lambda at: function(np.array([at]))[0], x[i], x[i + 1], xtol=1e-13)
        for i in np.flatnonzero(np.diff(function(x) > 0))
    ]


def cutoff(p: Plasma, f: float, mode: Mode) -> float:
    """The first cutoff, or NaN. An X mode below the cyclotron frequency meets the left one."""
    part = 3 if mode == "O" else int(p.local(np.zeros(1), f)[1][0] > 1)
    return (_roots(lambda x: series(*p.local(x, f), 0)[0, part].real, p.length) + [np.nan])[0]


def ray(p: Plasma, f: float, end: float, panels: int = 60) -> tuple[Array, Array]:
    """Nodes and weights for an integral up to a cutoff, crowded there and round each harmonic."""
    marks = np.array(
        [at for n in (1, 2, 3, 4) for at in _roots(lambda x, n=n: n * p.local(x, f)[1] - 1, end)]
    )
    near = np.geomspace(1e-8, end, panels)
    crowded = np.clip(
        np.add.outer(marks, np.r_[0, near, -near]).ravel(), 0, end * (1 - panels**-2.0)
    )
    edges = np.unique(np.r_[np.linspace(0, 1, panels + 1), np.sqrt(1 - crowded / end)])
    half, (t, weights) = np.diff(edges)[:, None] / 2, leggauss(4)
    s = (edges[:-1, None] + half * (1 + t)).ravel()
    return end * (1 - s**2), 2 * end * s * (half * weights).ravel()


def trace(p: Plasma, f: float, mode: Mode, order: int = 8, panels: int = 60) -> Echo:
    end = cutoff(p, f, mode)
    if np.isnan(end):
        return Echo(*4 * [np.nan])
    x, dx = ray(p, f, end, panels)
    low, high = (index2(*p.local(x, f * (1 + shift)), mode, order) for shift in (-1e-8, 1e-8))
    n = np.sqrt((low + high) / 2)
    path, group_path = n @ dx, (n + (high - low) / (4e-8 * n)).real @ dx
    phase = 4 * np.pi * f / si.c * path - np.pi / 2
    return Echo(end, phase.real, 2 * group_path / si.c, 20 / np.log(10) * phase.imag)


def wave_echo(p: Plasma, f: float, steps: int, order: int = 3) -> complex:
    """The X mode's echo with the Bernstein wave, by finite differences of second order. Each
    N^2j eps_j becomes (-1)^j D^j eps_j D^j, with D = d/d(kx). The line must end behind a cutoff."""
    step = 2 * np.pi * f / si.c * p.length / steps
    terms = series(*p.local(np.linspace(0, p.length, 2 * steps + 1), f), order)
    equations, derivative = 0, sparse.identity(steps + 1)
    for j, term in enumerate(terms):
        right, left, cross = term[:3, j : 2 * steps + 1 - j : 2]
        mean, skew = (right + left) / 2, (right - left) / 2
        across = mean - cross - (j == 1)
        if j == 0:
            across[0] = across[0] / 2 + 1j / step  # The echo leaves, and the launched wave enters.
        tensor = [[mean + cross, skew], [skew, across]]
        equations += sparse.bmat(
            [[derivative.T @ sparse.diags(part) @ derivative for part in row] for row in tensor]
        )
        derivative = (
            sparse.diags([-1.0, 1.0], [0, 1], (steps - j, steps + 1 - j)) @ derivative / step
        )
    launched = np.zeros(2 * steps + 2, complex)
    launched[steps + 1] = 2j / step
    return spsolve(equations.tocsc(), launched)[steps + 1] - 1
