"""Panels of a config: which frequency is reflected where."""

from pathlib import Path

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from ..arguments import Config, case
from ..files import Data
from ..program import call
from .curves import BLUE, DENSITY, DENSITY_LABEL, FREQUENCY_LABEL, GHZ, ORANGE, legend
from .places import place_in

AXES = {"x_m": "x", "r_m": "R"}
CUTOFFS = {
    "o_cutoff_hz": ("O", BLUE, "O cutoff"),
    "right_cutoff_hz": ("X", ORANGE, "X cutoff, right-hand"),
    "left_cutoff_hz": ("X", "#2a9d5c", "X cutoff, left-hand"),
}
HARMONICS = {1: ("Cyclotron", "-"), 2: ("2 × cyclotron", "-."), 3: ("3 × cyclotron", ":")}
# The figure reaches this far above the band and the cutoffs.
HEADROOM = 1.15


def read(config: Config) -> Data:
    words, text = case(config, None)
    found = call(["cutoffs", *words, "--along"], text, warn=True)
    count = len(found["x_m"])
    line = xr.Dataset(
        {
            AXES.get(name, name): ("x", np.array(values, float))
            for name, values in found.items()
            if isinstance(values, list) and len(values) == count and name != "tones_hz"
        }
    )
    path = Path("config" if text else words[0])
    return Data(path, "config", found | {"status": "complete"}, found, [], {"line": line})


def frequencies(axes: Axes, data: Data) -> None:
    line, mode = data.line, data.attrs["mode"]
    place = place_in(line)
    along, has_field = place.of(line), bool(line.cyclotron_hz.any())
    launched = np.array(data.attrs.get("band_hz", data.attrs.get("tones_hz", []))) / GHZ
    top = launched.max(initial=0)
    for name, (own_mode, colour, label) in CUTOFFS.items():
        if line.density_m3.any() and (has_field or own_mode == "O"):
            width = 2.5 if own_mode == mode else 1
            axes.plot(along, line[name] / GHZ, color=colour, linewidth=width, label=label)
            top = max(top, float(line[name].max()) / GHZ * (own_mode == mode))
    top = HEADROOM * (top or 2 * float(line.cyclotron_hz.max()) / GHZ) or 1
    for harmonic, (label, dashes) in HARMONICS.items():
        resonance = harmonic * line.cyclotron_hz / GHZ
        if has_field and resonance.min() < top:
            axes.plot(along, resonance, color="0.2", linewidth=1, linestyle=dashes, label=label)
    if "band_hz" in data.attrs:
        axes.axhspan(*launched, color="gold", alpha=0.2, linewidth=0, label=f"Band, {mode} mode")
    elif launched.size:
        axes.hlines(launched, along[0], along[-1], "goldenrod", lw=1, label=f"Tones, {mode} mode")
    axes.set(title="Cutoffs and resonances", ylabel=FREQUENCY_LABEL, ylim=(0, top))
    axes.set_xlim(along.min(), along.max())
    place.finish(axes, line)
    legend(axes, loc="upper center", bbox_to_anchor=(0.5, -0.2), ncol=3, columnspacing=1)


def density(axes: Axes, data: Data) -> None:
    place = place_in(data.line)
    along = place.of(data.line)
    axes.plot(along, data.line.density_m3 / DENSITY, color=BLUE)
    axes.set(title="Plasma", ylabel=DENSITY_LABEL, xlim=(along.min(), along.max()))
    axes.set_ylim(bottom=0)
    place.finish(axes, data.line)
