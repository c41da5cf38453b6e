"""Panels of /wave: the field inside the plasma, and the weighting function."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from numpy.typing import NDArray

from ..files import Data
from .curves import (
    CM,
    FREQUENCY_LABEL,
    GHZ,
    X_LABEL,
    Floats,
    legend,
    shades,
    spread,
)
from .plasma import LIGHT_SPEED, depth, found_cutoffs, strength

SENSITIVITY = 1e-16
FIELD_LABEL, WEIGHT_LABEL = "|E| (V/m)", "|Sensitivity| (10⁻¹⁶ m²)"
MOST_CURVES = 4  # More frequencies give a map.
MOST_FRINGES = 60  # A curve with more of them has under five pixels for each.
MOST_PIXELS = 400
FEWEST_NODES = 6  # For each vacuum wavelength. Fewer miss the crests of a standing wave.
STEEPEST_ENVELOPE = 2  # Crests that differ by a larger factor belong to different waves.
UNCLIPPED = 0.999  # The fraction of a map within its colours. A resonance would hide the rest.


def is_map(data: Data) -> bool:
    return data.wave.sizes["frequency"] > MOST_CURVES


def _crests(row: Floats) -> NDArray[np.intp]:
    return np.flatnonzero((row[1:-1] > row[:-2]) & (row[1:-1] >= row[2:])) + 1


def envelope(row: Floats) -> Floats:
    """Joins the crests of a standing wave, whose fringes would give a moiré pattern."""
    crests = _crests(row)
    if crests.size < 2:
        return row
    # A ripple in a trough is not a crest.
    beside = np.pad(row[crests], 1)
    crests = crests[STEEPEST_ENVELOPE * row[crests] >= np.minimum(beside[:-2], beside[2:])]
    # A crest lies between the nodes, at the top of the parabola through three of them.
    before, top, after = row[crests - 1], row[crests], row[crests + 1]
    heights = top + (after - before) ** 2 / (8 * ((top - before) + (top - after)))
    nodes = np.arange(row.size)
    line = np.interp(nodes, crests, heights, right=0)
    following = np.searchsorted(crests, nodes).clip(max=crests.size - 1)
    lower = np.minimum(heights[following], heights[(following - 1).clip(min=0)])
    return np.asarray(np.maximum(row, np.minimum(line, STEEPEST_ENVELOPE * lower)))


def _shown(axes: Axes, data: Data, values: Floats, most: int) -> tuple[Floats, Floats, Floats]:
    """The x, the rising frequencies and the values that a panel shows."""
    x, frequency = data.wave.x.values, data.wave.frequency.values
    order = np.argsort(frequency)
    rows = order[spread(order.size, most)] if most > 1 else order[[order.size // 2]]
    reached = x <= depth(data)
    axes.set(xlabel=X_LABEL, xlim=(0, x[reached][-1] / CM))
    if x[1] * FEWEST_NODES > LIGHT_SPEED / frequency.max():
        note = "Too few nodes for the wave:\nraise grid.cells"
        box = {"color": "white", "alpha": 0.8}
        axes.text(0.5, 0.05, note, ha="center", size=11, bbox=box, transform=axes.transAxes)
    return x[reached], frequency[rows], values[rows][:, reached]


def _curves(axes: Axes, data: Data, values: Floats, label: str, most: int) -> None:
    x, frequencies, rows = _shown(axes, data, values, most)
    crowded = sum(_crests(row).size for row in rows) > MOST_FRINGES * min(len(rows), 2)
    found = found_cutoffs(data)
    for frequency, row, colour in zip(frequencies, rows, shades(len(rows)), strict=True):
        name = f"{frequency / GHZ:.5g} GHz"
        axes.plot(x / CM, envelope(row) if crowded else row, color=colour, lw=1.2, label=name)
        if found is not None:
            place = np.interp(frequency, found.frequency, found.x)
            axes.axvline(place / CM, color=colour, linewidth=1, linestyle="--")
    axes.set_ylabel(label)
    axes.set_ylim(0, 1.15 * axes.get_ylim()[1])
    legend(axes, loc="upper left", title="Envelope" if crowded else None)


def _map(axes: Axes, data: Data, values: Floats, label: str) -> None:
    x, frequency, rows = _shown(axes, data, values, MOST_PIXELS)
    starts = np.arange(0, x.size - 1, -(-x.size // MOST_PIXELS))
    peaks = np.array([np.maximum.reduceat(envelope(row), starts) for row in rows])
    edges = np.concatenate([frequency[:1], (frequency[1:] + frequency[:-1]) / 2, frequency[-1:]])
    mesh = axes.pcolormesh(
        np.append(x[starts], x[-1]) / CM,
        edges / GHZ,
        peaks,
        cmap="magma",
        norm=PowerNorm(0.7, vmin=0, vmax=np.quantile(peaks, UNCLIPPED)),
        rasterized=True,
    )
    axes.figure.colorbar(mesh, ax=axes, label=label, pad=0.02, extend="max")
    axes.set(ylabel=FREQUENCY_LABEL, ylim=(edges[0] / GHZ, edges[-1] / GHZ))
    found = found_cutoffs(data)
    if found is not None and found.x.notnull().any():
        axes.plot(found.x / CM, found.frequency / GHZ, color="#00c0e0", lw=1.2, label="Cutoff")
        axes.legend(loc="upper left", facecolor="black", labelcolor="white", handlelength=1)


def _either(axes: Axes, data: Data, values: Floats, label: str) -> None:
    if is_map(data):
        _map(axes, data, values, label)
    else:
        _curves(axes, data, values, label, MOST_CURVES)


def _weight(data: Data) -> Floats:
    return np.asarray(abs(data.wave.sensitivity.values) / SENSITIVITY)


def field(axes: Axes, data: Data) -> None:
    _either(axes, data, strength(data.wave), FIELD_LABEL)
    axes.set_title("Wave")


def weighting(axes: Axes, data: Data) -> None:
    _either(axes, data, _weight(data), WEIGHT_LABEL)
    axes.set_title("Weighting function")


def middle_weighting(axes: Axes, data: Data) -> None:
    """One row of the map, with the fringes that the map leaves out."""
    _curves(axes, data, _weight(data), WEIGHT_LABEL, 1)
    axes.set_title("One frequency")
