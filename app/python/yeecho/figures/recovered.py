"""Panels of the profile that `yeecho analyze` recovers."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ..files import Data
from .curves import (
    BLUE,
    CM,
    DENSITY,
    DENSITY_LABEL,
    FREQUENCY_LABEL,
    GHZ,
    GREY,
    MM,
    ORANGE,
    X_LABEL,
    Style,
    around,
    at_least,
    legend,
    members,
    over_frequency,
    spread,
)
from .places import FLUX, Place, place_in
from .signals import LARGE_LOSS

BAND: Style = {"color": ORANGE, "alpha": 0.3, "linewidth": 0, "label": "± 2σ"}
ABSORBED: Style = {"color": "0.45", "marker": "x", "label": f"Absorbed by over {LARGE_LOSS:g} dB"}


def is_measured(data: Data) -> bool:
    """A measurement has no known truth, and at most the density of its config."""
    return "plasma" in data and (
        "density" not in data.plasma or "config" in data.plasma.density.attrs["long_name"]
    )


def absorbed(layers: xr.Dataset) -> NDArray[np.bool_]:
    if "cyclotron_loss" not in layers:
        return np.zeros(layers.flag.shape, bool)
    return np.asarray(layers.cyclotron_loss.values > LARGE_LOSS)


def _band(axes: Axes, layers: xr.Dataset, place: Place, **style: object) -> None:
    if "x_error" in layers:
        ends = (place.of(layers) + side * 2 * place.errors(layers) for side in (-1, 1))
        axes.fill_betweenx(layers.density / DENSITY, *ends, **(BAND | style))


def _mark(
    axes: Axes, layers: xr.Dataset, place: Place, which: NDArray[np.bool_], style: Style
) -> None:
    """Some of these layers, each as a marker."""
    good = np.flatnonzero(layers.flag.values == 0)
    picked = good[spread(good.size, 31)]
    picked = picked[which[picked]] if which[picked].any() else good[which[good]][:1]
    if picked.size:
        density = layers.density.values[picked] / DENSITY
        axes.plot(place.of(layers)[picked], density, linestyle="", **style)


def curve(axes: Axes, layers: xr.Dataset, place: Place, style: Style) -> None:
    """One of several profiles."""
    lost = absorbed(layers)
    _band(axes, layers, place, color=style["color"], alpha=0.15, label="")
    axes.plot(place.of(layers), np.where(lost, np.nan, layers.density / DENSITY), **style)
    is_named = ABSORBED["label"] in axes.get_legend_handles_labels()[1]
    _mark(axes, layers, place, lost, ABSORBED | ({"label": ""} if is_named else {}))


def _single(axes: Axes, data: Data, place: Place) -> None:
    found, plasma = data.profile, data.plasma
    if "density" in plasma and place.name in plasma:
        cutoffs = [found[name].values for name in ["x", *["x_true"] * (not is_measured(data))]]
        known = plasma.isel(
            x=around(plasma.x.values, np.concatenate(cutoffs), 0.2 if is_measured(data) else 0.5)
        )
        style: Style = {"color": "0.25", "label": "True"}
        if is_measured(data):
            style |= {"label": "Config", "linewidth": 1}
        axes.plot(place.of(known), known.density / DENSITY, **style)
    _band(axes, found, place)
    unseen, lost = int((found.flag != 0).sum()), absorbed(found)
    label = "Recovered" + (f" ({unseen} of {found.flag.size} not seen)" if unseen else "")
    size = 3 if "window_hz" in data.attrs else 6
    _mark(
        axes,
        found,
        place,
        ~lost,
        {"color": ORANGE, "marker": "o", "markersize": size, "label": label},
    )
    _mark(axes, found, place, lost, ABSORBED)
    axes.set_ylim(bottom=0)
    place.finish(axes, found, plasma)
    legend(axes, loc="best")


def profile(axes: Axes, data: Data) -> None:
    axes.set(title="Density profile", xlabel=X_LABEL, ylabel=DENSITY_LABEL)
    if "case" not in data.profile.dims:
        _single(axes, data, place_in(data.profile))
        return
    for member, style in members(axes, data.profile):
        axes.plot(member.x_true / CM, member.density_true / DENSITY, color=GREY, linewidth=0.8)
        points = member.isel(frequency=spread(member.sizes["frequency"], 25))
        axes.plot(points.x / CM, points.density / DENSITY, "o", markersize=4, **style)
    axes.plot([], [], color=GREY, linewidth=0.8, label="True")


def profile_on_flux(axes: Axes, data: Data) -> None:
    axes.set(title="On flux surfaces", ylabel=DENSITY_LABEL)
    _single(axes, data, FLUX)


def error(axes: Axes, data: Data) -> None:
    found = data.profile
    axes.axhline(0, color=GREY, linewidth=0.8)
    over_frequency(axes, found.assign(error=found.x - found.x_true), "error", MM)
    if "case" not in found.dims and "x_error" in found:
        low, high = ((found.x - found.x_true + side * 2 * found.x_error) / MM for side in (-1, 1))
        axes.fill_between(found.frequency / GHZ, low, high, **{**BAND, "color": BLUE})
    axes.set(title="Error of the cutoff's position", ylabel="Recovered − true (mm)")
    at_least(axes, 0.2)


def error_bars(axes: Axes, data: Data) -> None:
    found = data.profile
    for name, colour, label in (("x_error", BLUE, "All"), ("x_scatter", ORANGE, "Scatter alone")):
        if name in found:
            axes.plot(found.frequency / GHZ, found[name] / MM, color=colour, label=label)
    axes.set(title="Error bar of the position", xlabel=FREQUENCY_LABEL, ylabel="σ (mm)")
    axes.set_ylim(bottom=0)
    legend(axes, loc="best")
