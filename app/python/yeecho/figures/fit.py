"""Panels of what `yeecho fit` finds."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from ..files import Data
from .curves import (
    BLUE,
    CM,
    DELAY_LABEL,
    DENSITY,
    DENSITY_LABEL,
    FREQUENCY_LABEL,
    GHZ,
    GREY,
    NS,
    ORANGE,
    X_LABEL,
    around,
    remark,
    spread,
    verbatim,
)
from .parameter_units import parameter_units

COLOURS = (ORANGE, BLUE, "#2a9d5c", "#9b4dca")
MOST_NAMED = 8


def _by_analysis(group: xr.Dataset) -> Iterator[tuple[xr.Dataset, dict[str, Any]]]:
    (axis,) = group.analysis.dims
    for index in np.unique(group.analysis.values):
        style = {"color": COLOURS[index % len(COLOURS)], "label": f"Analysis {index + 1}"}
        yield group.isel({axis: group.analysis.values == index}), style


def profile(axes: Axes, data: Data) -> None:
    plasma = data.plasma
    if "layers" in data:
        plasma = plasma.isel(x=around(plasma.x.values, data.layers.x.values, 0.25))
        for layers, style in _by_analysis(data.layers):
            points = layers.isel(layer=spread(layers.sizes["layer"], 40))
            axes.plot(points.x / CM, points.density / DENSITY, "o", markersize=4, **style)
    x, density, error = plasma.x / CM, plasma.density / DENSITY, plasma.density_error / DENSITY
    axes.plot(x, density, color="0.25", linewidth=1.5, label="Fit ± 2σ")
    axes.fill_between(x, density - 2 * error, density + 2 * error, color=GREY, alpha=0.4, lw=0)
    axes.set(title="Density profile", xlabel=X_LABEL, ylabel=DENSITY_LABEL)
    axes.set_ylim(0, min(axes.get_ylim()[1], 1.5 * float(density.max())) or None)
    axes.legend(loc="upper left")
    found = data.parameters
    if "x" not in found and found.sizes["parameter"] <= MOST_NAMED:
        rows = zip(found["name"].values, found["value"].values, found["error"].values, strict=True)
        units = parameter_units(data.config)
        text = "\n".join(
            f"{name} = {value:.5g} ± {sigma:.2g} {units.get(name.lower(), '')}".strip()
            for name, value, sigma in rows
        )
        axes.text(0.98, 0.03, verbatim(text), ha="right", size=11, transform=axes.transAxes)


def delays(axes: Axes, data: Data) -> None:
    for points, style in _by_analysis(data.delay):
        along = points.frequency.values / GHZ
        axes.errorbar(
            along, points.measured / NS, points.measured_error / NS, fmt="o", ms=3, lw=1, **style
        )
        steps = np.diff(along)
        gaps = np.flatnonzero(steps > 2 * steps.min(initial=np.inf)) + 1
        curve = [np.insert(values, gaps, np.nan) for values in (along, points.fitted.values / NS)]
        (line,) = axes.plot(*curve, color="0.25", linewidth=1.5, zorder=3)
    line.set_label("Fit")
    axes.set(title="Measured and fitted delays", xlabel=FREQUENCY_LABEL, ylabel=DELAY_LABEL)
    axes.legend(loc="best")


def residuals(axes: Axes, data: Data) -> None:
    axes.axhspan(-2, 2, color="0.92", zorder=0)
    for points, style in _by_analysis(data.delay):
        misfit = (points.measured - points.fitted) / points.measured_error
        axes.plot(points.frequency / GHZ, misfit, "o", markersize=4, **style)
    axes.set(title="Residuals", xlabel=FREQUENCY_LABEL, ylabel="(Measured − fitted) / σ")
    remark(axes, f"χ²/N = {data.attrs['chi_squared'] / data.attrs['points']:.2g}")
