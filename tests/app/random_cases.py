"""A seeded generator of small, ordinary FDTD cases.

Lengths are drawn in vacuum wavelengths, times in periods, and densities in cutoff densities, all of
the middle of the band. `python3 random_cases.py SEED [auto]` prints the config of one case.
"""

import json
import math
import random
import sys
from dataclasses import dataclass, field

LIGHT = 299792458.0
CUTOFF_DENSITY_PER_HZ2 = 0.012404426
TESLA_PER_HZ = 3.5723868e-11
SHAPES = ("pedestal", "ramp", "hump", "hollow", "step", "table")


@dataclass
class Case:
    config: dict
    jumps: list = field(default_factory=list)  # Where a formula of the density jumps.
    corners: list = field(default_factory=list)  # Where only its slope does.
    moving: bool = False
    label: str = ""


def short(value):
    return float(f"{value:.5g}")


class Draw:
    """Uses only random(), whose sequence Python keeps from one version to the next."""

    def __init__(self, seed):
        self.random = random.Random(seed).random
        self.frequency = self.scale(20e9, 100e9)
        self.wavelength = LIGHT / self.frequency
        self.length = short(self.between(6, 18) * self.wavelength)
        self.cutoff = CUTOFF_DENSITY_PER_HZ2 * self.frequency**2

    def between(self, low, high):
        return short(low + (high - low) * self.random())

    def scale(self, low, high):
        return short(low * (high / low) ** self.random())

    def chance(self, share):
        return self.random() < share

    def one_of(self, *choices):
        return choices[int(self.random() * len(choices))]

    def place(self, low, high):
        return short(self.between(low, high) * self.length)


def draw_density(draw, shape):
    """The profile, its jumps and its corners."""
    peak = short(draw.cutoff * draw.scale(0.3, 4))
    edge, width = draw.place(0.2, 0.55), draw.place(0.025, 0.12)
    pedestal = f"{peak} / 2 * (1 + tanh((x - {edge}) / {width}))"
    if shape == "pedestal":
        slope = short(draw.one_of(0, 1) * draw.between(0, 1) / draw.length)
        return f"{pedestal} * (1 + {slope} * x)", [], []
    if shape == "ramp":
        foot, power = draw.one_of(0, edge, edge), draw.one_of(1, 1, 2)
        return f"{peak} * (max(x - {foot}, 0) / {short(draw.length - foot)})^{power}", [], [foot]
    if shape == "hump":
        return f"{peak} * exp(-((x - {draw.place(0.4, 0.7)}) / {draw.place(0.03, 0.2)})^2)", [], []
    if shape == "hollow":
        dip = f"exp(-((x - {draw.place(0.55, 0.8)}) / {draw.place(0.04, 0.15)})^2)"
        return f"{pedestal} * (1 - {draw.between(0.2, 0.9)} * {dip})", [], []
    if shape == "step":
        if draw.chance(0.5):
            return f"{peak} * (x > {edge})", [edge], []
        second, rise = draw.place(0.6, 0.9), draw.one_of(-1, draw.between(-0.8, 2))
        return f"{peak} * ((x > {edge}) + ({rise}) * (x > {second}))", [edge, second], []
    rows, noise = int(draw.scale(8, 120)), draw.scale(0.005, 0.15)
    x = [short(draw.length * (k + draw.between(-0.3, 0.3)) / (rows - 1)) for k in range(rows)]
    smooth = [peak / 2 * (1 + math.tanh((at - edge) / (2 * width))) for at in x]
    values = [short(n * (1 + noise * draw.between(-1.7, 1.7))) for n in smooth]
    return {"x_m": x, "values": values, **draw.one_of({}, {"interpolation": "linear"})}, [], []


def draw_field(draw, kind):
    ratio = draw.between(0.15, 0.95) if draw.chance(0.8) else draw.between(1.05, 1.8)
    tesla = short(ratio * TESLA_PER_HZ * draw.frequency * draw.one_of(1, -1))
    fall = short(draw.one_of(0, 1, 1) * draw.between(-0.15, 0.3) / draw.length)
    size = f"{tesla} / (1 - ({fall}) * x)"
    pitch = draw.one_of(0, draw.between(-0.7, 0.7))
    if kind == "along":
        return {"x": size}
    if kind == "sheared":
        pitch = f"{pitch} + ({short(draw.between(-1, 1) / draw.length)}) * x"
    across = {"y": f"{size} * sin({pitch})", "z": f"{size} * cos({pitch})"}
    if kind != "oblique":
        return across
    tilt = draw.between(-1.3, 1.3)
    return {"x": f"{size} * sin({tilt})"} | {k: f"{v} * cos({tilt})" for k, v in across.items()}


def draw_source(draw, kind):
    """The source and the keys that go with it, and about how long the run lasts."""
    half = draw.between(0.03, 0.25)
    low, high = short(draw.frequency * (1 - half)), short(draw.frequency * (1 + half))
    keys = {"source": {"type": kind}, "output": {"snapshots": 0}}
    duration = short(draw.scale(200, 800) / draw.frequency)
    if kind == "pulse":
        keys["source"]["band_hz"] = [low, high]
        count = draw.one_of(11, 41, 201)
        keys["output"]["frequencies_hz"] = {"from": low, "to": high, "count": count}
        return keys, 100 / draw.frequency
    if kind == "cw":
        comb = {"from": low, "to": high, "count": draw.one_of(2, 3, 6)}
        keys["source"]["frequency_hz"] = draw.one_of(draw.frequency, comb)
        return keys | {"duration_s": duration}, duration
    duration = short(2 * duration)
    keys["source"] |= {"band_hz": draw.one_of([low, high], [high, low]), "sweep_time_s": duration}
    return keys, duration


def draw_motion(draw, kind, duration):
    """Keys of the plasma. The speeds go from a tokamak's to nearly a hundredth of light's."""
    speed, phase = draw.scale(3e2, 2e6), draw.between(0, 6.28)
    if kind == "drift":
        speed = short(min(speed, 0.1 * draw.length / duration)) * draw.one_of(1, -1)
        return {"displacement_m": f"{speed} * t"}
    if kind == "shake":
        reach = short(draw.scale(0.02, 0.6) * draw.wavelength)
        return {"displacement_m": f"{reach} * sin({short(speed / reach)} * t + {phase})"}
    level = draw.scale(0.003, 0.15)
    if kind == "wave":
        k = short(2 * math.pi / draw.wavelength * draw.scale(0.1, 2.5))
        relative = f"{level} * sin({k} * x - {short(k * speed)} * t + {phase})"
    elif kind == "growth":
        relative = f"{short(3 * level)} * tanh({short(speed / draw.wavelength)} * t)"
    else:
        where = f"(x - {draw.place(0.2, 0.7)}) / {draw.place(0.05, 0.3)}"
        middle, span = short(duration * draw.between(0.1, 0.9)), duration * draw.scale(0.03, 0.5)
        relative = f"{level} * exp(-({where})^2 - ((t - {middle}) / {short(span)})^2)"
    return {"fluctuations": [{"type": "formula", "relative": relative}]}


def random_case(seed, is_auto=False):
    """With `is_auto`, yeecho chooses the cells and the order even where they were drawn."""
    draw = Draw(seed)
    shape = draw.one_of(*SHAPES)
    density, jumps, corners = draw_density(draw, shape)
    plasma = {"density_m3": density}

    source = draw.one_of("pulse", "cw", "fmcw")
    keys, duration = draw_source(draw, source)

    magnet = draw.one_of(*["no"] * 3, *["straight"] * 4, *["sheared", "oblique"] * 2, "along")
    if magnet != "no":
        plasma["magnetic_field_T"] = draw_field(draw, magnet)
        angle = draw.between(-90, 90)
        named = angle if magnet == "along" else draw.one_of("O", "X", "X", angle)
        keys["source"]["polarization"] = named
    if draw.chance(0.25):
        plasma["collision_rate_per_s"] = short(
            2 * math.pi * draw.frequency * draw.scale(1e-5, 1e-2)
        )
    if draw.chance(0.2):
        plasma["temperature_eV"] = f"100 + {short(draw.scale(300, 1e4) / draw.length)} * x"
        plasma["electrons"] = "mazzucato"  # The independent truth solves that fluid.

    motion = "static"
    if draw.chance(0.3):
        motion = draw.one_of("drift", "shake", "wave", "growth", "burst")
        plasma |= draw_motion(draw, motion, duration)

    far_end = draw.one_of("absorber", "absorber", "wall", "vacuum")
    grid = {"length_m": draw.length, "far_end": far_end}
    if draw.chance(0.4):
        grid |= {"cells": "auto", "phase_tolerance_rad": draw.one_of(0.003, 0.01, 0.01, 0.03)}
    elif is_auto:
        grid["cells"] = "auto"
    else:
        grid["cells"] = int(draw.scale(16, 60) * draw.length / draw.wavelength)
        grid["order"] = 2 if draw.chance(0.1) else 4

    label = f"{shape}, {magnet} field, {source}, {motion}, {far_end}, {grid['cells']} cells"
    return Case({"grid": grid, "plasma": plasma, **keys}, jumps, corners, motion != "static", label)


if __name__ == "__main__":
    print(json.dumps(random_case(int(sys.argv[1]), "auto" in sys.argv).config, indent=1))
