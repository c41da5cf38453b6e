"""The reflection of a static plasma, by a method that shares nothing with the program.

The plasma is cut into uniform slices, with edges at its jumps, corners and table rows. With
s = ωx/c, the wave (Ey, Ez) obeys d²E/ds² + K E = 0, which each slice solves exactly. The slices are
halved again and again, and the results are extrapolated to slices of no width (Richardson).
"""

import math

import numpy as np

LIGHT = 299792458.0
CHARGE, MASS, EPSILON_0 = 1.602176634e-19, 9.1093837015e-31, 8.8541878128e-12
# Collisions of this share of ω take a resonance off the real axis. The slices are graded down to
# its width. An echo that is delayed by a thousand periods loses 1e-5 at most.
LEAST_COLLISIONS = 1e-9
GOAL = 3e-5  # Of the error: a small part of the least error that the survey judges.
FUNCTIONS = {"exp": np.exp, "tanh": np.tanh, "sin": np.sin, "cos": np.cos, "max": np.maximum}


def monotone_slopes(widths, chords):
    """PCHIP: Fritsch and Butland's slopes inside, and limited three-point slopes at the ends."""

    def at_end(h0, h1, near, far):
        slope = ((2 * h0 + h1) * near - h0 * far) / (h0 + h1)
        if slope * near <= 0:
            return 0
        return 3 * near if near * far <= 0 and abs(slope) > 3 * abs(near) else slope

    inside = [
        3 * (h0 + h1) / ((h0 + 2 * h1) / a + (2 * h0 + h1) / b) if a * b > 0 else 0
        for h0, h1, a, b in zip(widths, widths[1:], chords, chords[1:], strict=False)
    ]
    first, last = at_end(*widths[:2], *chords[:2]), at_end(*widths[:-3:-1], *chords[:-3:-1])
    return np.array([first, *inside, last])


def as_function(profile):
    """A profile of a config that these tests wrote, as a function of x at t = 0."""
    if not isinstance(profile, dict):
        code = compile(str(profile).replace("^", "**"), "profile", "eval")
        return lambda x: eval(code, {**FUNCTIONS, "x": x, "t": 0})
    rows, values = np.array(profile["x_m"], float), np.array(profile["values"], float)
    if len(rows) == 2 or profile.get("interpolation") == "linear":
        return lambda x: np.interp(x, rows, values)
    widths = np.diff(rows)
    slopes = monotone_slopes(widths, np.diff(values) / widths)

    def hermite(x):
        i = np.clip(np.searchsorted(rows, x) - 1, 0, len(widths) - 1)
        u = np.clip((x - rows[i]) / widths[i], 0, 1)
        left = values[i] * (1 + 2 * u) + slopes[i] * widths[i] * u
        right = values[i + 1] * (3 - 2 * u) - slopes[i + 1] * widths[i] * (1 - u)
        return left * (1 - u) ** 2 + right * u**2

    return hermite


class StaticPlasma:
    def __init__(self, config, edges=()):
        plasma, grid = config["plasma"], config.get("grid", {})
        self.length = grid.get("length_m", 1.0601)
        self.far_end = grid.get("far_end", "absorber")
        profiles = [
            plasma.get(k, 0) for k in ("density_m3", "temperature_eV", "collision_rate_per_s")
        ]
        profiles += [plasma.get("magnetic_field_T", {}).get(axis, 0) for axis in "xyz"]
        self.profiles = [as_function(profile) for profile in profiles]
        shift = as_function(plasma.get("displacement_m", 0))(0)
        terms = [as_function(term["relative"]) for term in plasma.get("fluctuations", [])]
        mean = self.profiles[0]
        self.profiles[0] = lambda x: mean(x - shift) * (1 + sum(term(x - shift) for term in terms))
        rows = [x for profile in profiles if isinstance(profile, dict) for x in profile["x_m"]]
        moved = np.array([*edges, *rows]) + shift
        self.edges = np.unique(np.clip([0, self.length, *rows, *moved], 0, self.length))

        named = config["source"].get("polarization", "O")
        if isinstance(named, str):
            by, bz = (float(profile(0.0)) for profile in self.profiles[4:])
            angle = (math.atan2(by, bz) if by or bz else 0) + (math.pi / 2 if named == "X" else 0)
        else:
            angle = math.radians(named)
        self.launched = np.array([math.sin(angle), math.cos(angle)])
        self.crossed = np.array([-math.cos(angle), math.sin(angle)])

    def tensor(self, x, omega):
        """K as (yy, yz, zy, zz), with Ex eliminated, and its denominator, 0 at a resonance."""
        density, temperature, collisions, *field = (profile(x) for profile in self.profiles)
        mass = MASS * np.sqrt(1 + 5 * temperature * CHARGE / (MASS * LIGHT**2))
        X = np.maximum(density, 0) * CHARGE**2 / (EPSILON_0 * mass * omega**2) + 0 * x
        yx, yy, yz = (CHARGE * b / (mass * omega) for b in field)
        U = 1 + 1j * (collisions / omega + LEAST_COLLISIONS)
        V = U - X
        denominator = V * (U * U - yx * yx) - U * (yy * yy + yz * yz)
        share, faraday, both = X / denominator, 1j * yx * V, U * V
        K = [
            1 - share * (both - yy * yy),
            share * (yy * yz + faraday),
            share * (yy * yz - faraday),
            1 - share * (both - yz * yz),
        ]
        return np.array(K), denominator

    def slices(self, omega):
        """The first slices, as starts and widths (slice, frequency). Spare ones have no width."""
        counts = np.ceil(np.diff(self.edges) * abs(omega).max() / LIGHT / 0.7).astype(int)
        pieces = zip(self.edges, self.edges[1:], counts, strict=False)
        cuts = np.concatenate([*(np.linspace(*p, endpoint=False) for p in pieces), [self.length]])
        start, width = np.tile(cuts[:-1], len(omega)), np.tile(np.diff(cuts), len(omega))
        owner = np.repeat(np.arange(len(omega)), len(cuts) - 1)
        kept = []
        while len(owner):
            K, D = self.tensor(start + width * np.array([[1e-3], [0.5], [0.999]]), omega[owner])
            ds = width * abs(omega[owner]) / LIGHT
            bend = ds * abs(K[:, 0] - 2 * K[:, 1] + K[:, 2]).max(axis=0)
            resonant = abs(D - D[1]).max(axis=0) > 0.4 * abs(D).min(axis=0)
            long = ds**2 * abs(K[:, 1]).max(axis=0) > 1
            split = (long | (bend > 1e-2) | (resonant & (bend > 1e-7))) & (ds > 1e-11)
            kept.append((owner[~split], start[~split], width[~split]))
            owner, start, width = owner[split], start[split], width[split] / 2
            owner, start, width = np.tile(owner, 2), np.r_[start, start + width], np.tile(width, 2)
        owner, start, width = (np.concatenate(part) for part in zip(*kept, strict=True))
        order = np.lexsort((start, owner))
        owner = owner[order]
        row = np.arange(len(owner)) - np.searchsorted(owner, owner)
        table = np.zeros((2, row.max() + 1, len(omega)))
        table[:, row, owner] = start[order], width[order]
        return table

    def at_far_end(self, omega):
        """(E, dE/ds) of two independent waves that the far end allows, as (frequency, 4, 2)."""
        one = np.tile(np.eye(2, dtype=complex), (len(omega), 1, 1))
        if self.far_end != "absorber":
            return np.concatenate([0 * one if self.far_end == "wall" else one, 1j * one], axis=1)
        K = self.tensor(np.full(len(omega), self.length), omega)[0].T.reshape(-1, 2, 2)
        indices = np.sqrt(np.linalg.eigvals(K)).T
        grows = (indices * omega / abs(omega)).imag < -1e-12  # By more than rounding.
        a, b = np.where(grows, -indices, indices)[:, :, None, None]
        return np.concatenate([one, 1j * (K + a * b * one) / (a + b)], axis=1)

    def backward_steps(self, middle, width, omega):
        """The matrices that take (E, dE/ds) from the back of each slice to its front."""
        K, ds = self.tensor(middle, omega)[0], width * omega / LIGHT
        square = ds * ds
        trace, determinant = (K[0] + K[3]) * square, (K[0] * K[3] - K[1] * K[2]) * square**2

        def series(first):
            """The sum of (-K ds²)^n / (2n + first)!, as p + q K by Cayley and Hamilton."""
            p, q = 1 / math.factorial(10 + first), 0
            for n in range(4, -1, -1):
                p, q = 1 / math.factorial(2 * n + first) + q * determinant, -p - q * trace
            return p, q

        (cp, cq), (sp, sq) = series(0), series(1)
        blocks = {
            (0, 0): (cp, cq * square),
            (0, 2): (-ds * sp, -ds * square * sq),
            (2, 0): (-sq * determinant / np.where(ds != 0, ds, 1), ds * (sp + sq * trace)),
        }
        steps = np.empty((4, 4, *ds.shape), complex)
        for (i, j), (p, q) in blocks.items():
            steps[i : i + 2, j : j + 2] = (q * K).reshape(2, 2, *ds.shape)
            steps[i, j] += p
            steps[i + 1, j + 1] += p
        steps[2:, 2:] = steps[:2, :2]
        return np.ascontiguousarray(steps.transpose(2, 3, 0, 1))

    def sliced_reflection(self, start, width, omega, parts):
        """(co or cross, frequency), with each slice cut into so many parts."""
        middle = start[:, None] + width[:, None] * ((np.arange(parts) + 0.5) / parts)[:, None]
        middle, width = middle.reshape(-1, len(omega)), np.repeat(width / parts, parts, axis=0)
        waves = self.at_far_end(omega)
        # The growing wave must not swamp the other, so they are often recombined into the two
        # whose forward parts are unit vectors.
        run = min(8 * parts, 64)
        for end in range(len(middle), 0, -run):
            rows = slice(max(end - run, 0), end)
            for step in self.backward_steps(middle[rows], width[rows], omega)[::-1]:
                waves = step @ waves
            waves = waves @ np.linalg.inv((waves[:, :2] - 1j * waves[:, 2:]) / 2)
        echo = (waves[:, :2] - np.eye(2)) @ self.launched
        return np.array([echo @ self.launched, echo @ self.crossed])

    def extrapolated(self, omega):
        start, width = self.slices(omega)
        best, error = np.zeros((2, len(omega)), complex), np.zeros(len(omega))
        left, before = np.arange(len(omega)), []
        for level in range(7):
            row = [self.sliced_reflection(start[:, left], width[:, left], omega[left], 2**level)]
            for order, coarser in enumerate(before, 1):
                row.append(row[-1] + (row[-1] - coarser) / (4**order - 1))
            before = row
            if level >= 2:
                best[:, left], error[left] = row[-1], abs(row[-1] - row[-2]).max(axis=0)
                rough = error[left] > GOAL
                left, before = left[rough], [values[:, rough] for values in row]
                if not len(left):
                    break
        return best, error

    def reflection(self, frequencies):
        """(co or cross, frequency), and the last extrapolation's change as each one's error."""
        omega = 2 * np.pi * np.asarray(frequencies)
        blocks = [self.extrapolated(part) for part in np.array_split(omega, len(omega) // 128 + 1)]
        return tuple(np.concatenate(part, axis=-1) for part in zip(*blocks, strict=True))
