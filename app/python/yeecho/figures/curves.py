"""What the panels share: units, colours, and one curve for each case of a sweep."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

import matplotlib
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from numpy.typing import NDArray

GHZ, MHZ, CM, MM, NS, DENSITY = 1e9, 1e6, 1e-2, 1e-3, 1e-9, 1e19
FREQUENCY_LABEL = "Frequency (GHz)"
X_LABEL = "Distance from the antenna (cm)"
DENSITY_LABEL = "Density (10¹⁹ m⁻³)"
DELAY_LABEL = "Delay (ns)"
BLUE, ORANGE, GREY = "#0b63a8", "#e0701a", "#8a8a8a"
MOST_CURVES, MOST_LABELS = 60, 6

Floats = NDArray[np.float64]
Style = dict[str, Any]


def verbatim(text: str) -> str:
    """Escapes a user's text, so that Matplotlib does not read it as mathematics.

    SVG cannot hold control characters, nor the bytes of a file name that are not UTF-8.
    """
    spaced = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)
    return re.sub(r"[\ud800-\udfff\ufffe\uffff]", "\ufffd", spaced).replace("$", r"\$")


def spread(count: int, most: int) -> list[int]:
    """At most `most` indices, evenly from the first to the last."""
    return [round(index) for index in np.linspace(0, count - 1, min(count, most))]


def around(x: Floats, places: Floats, fraction: float) -> NDArray[np.bool_]:
    """Which of `x` lie among the finite `places`, or within this fraction of their range."""
    if not np.isfinite(places).any():
        return np.ones(x.size, bool)
    low, high = float(np.nanmin(places)), float(np.nanmax(places))
    margin = max(fraction * (high - low), 2 * CM)
    return np.asarray((x >= low - margin) & (x <= high + margin))


def shades(count: int) -> list[Any]:
    if count <= 2:
        return [BLUE, ORANGE][:count]
    return list(matplotlib.colormaps["viridis"](np.linspace(0, 0.8, count)))


def legend(axes: Axes, **options: Any) -> None:
    if axes.get_legend_handles_labels()[0]:
        for line in axes.legend(**options).get_lines():
            line.set(linewidth=2, alpha=1)


def remark(axes: Axes, text: str) -> None:
    axes.set_title(text, loc="right", weight="normal", size=11)


def time_unit(span: float) -> tuple[float, str]:
    return (NS, "Time (ns)") if span < 2e-6 else (1e-6, "Time (µs)")


def at_least(axes: Axes, span: float) -> None:
    """Widens the y axis to `span`, so that rounding errors do not look like a signal."""
    low, high = axes.get_ylim()
    if high - low < span:
        axes.set_ylim((low + high - span) / 2, (low + high + span) / 2)


def _names(keys: list[str]) -> dict[str, str]:
    """`rms` for `plasma.fluctuations.0.rms`, unless two keys would then look alike."""
    short = [re.sub(r"^(parameters|plasma\.fluctuations\.\d+)\.", "", key) for key in keys]
    return dict(zip(keys, short if len(set(short)) == len(keys) else keys, strict=True))


def _label(member: xr.Dataset, keys: list[str]) -> str:
    parts = []
    for key, name in _names(keys).items():
        value = member[key].item()
        text = f"{value:.4g}" if isinstance(value, int | float) else str(value)
        parts.append(f"{name} = {text if len(text) <= 30 else text[:29] + '…'}")
    return verbatim(textwrap.fill(", ".join(parts), 50))


def members(axes: Axes, group: xr.Dataset) -> Iterator[tuple[xr.Dataset, Style]]:
    """Each case or ensemble of a group with its style; the group itself if it is a single run.

    Cases that differ only in a seed share a colour. If some are left out, the axes say so.
    """
    axis = next((name for name in ("case", "group") if name in group.dims), None)
    if axis is None:
        yield group, {"color": BLUE}
        return
    keys = [
        str(name)
        for name, values in group.coords.items()
        if values.dims == (axis,) and name != axis and not str(name).lower().endswith("seed")
    ]
    count = group.sizes[axis]
    shown = [group.isel({axis: index}) for index in spread(count, MOST_CURVES)]
    if len(shown) < count:
        remark(axes, f"{len(shown)} of {count} {axis}s")
    labels = [_label(member, keys) for member in shown]
    families = list(dict.fromkeys(labels))
    colours = dict(zip(families, shades(len(families)), strict=True))
    unnamed = {families[index] for index in spread(len(families), MOST_LABELS)}
    crowded = {"linewidth": 1, "alpha": 0.6} if len(shown) > 10 else {}
    for member, label in zip(shown, labels, strict=True):
        own_axes = {
            str(name).removesuffix(f"_by_{axis}"): (values.dims, values.values)
            for name, values in member.variables.items()
            if str(name).endswith(f"_by_{axis}")
        }
        style = {"color": colours[label], "label": label if label in unnamed else "", **crowded}
        # The first family lies on top, since a scan's later ones tend to spread wider.
        style["zorder"] = 2.4 - 0.4 * families.index(label) / len(families)
        unnamed.discard(label)
        yield member.assign_coords(own_axes), style


def over_frequency(axes: Axes, group: xr.Dataset, name: str, unit: float = 1) -> None:
    for member, style in members(axes, group):
        order = np.argsort(member.frequency.values)
        marker = "o" if order.size < 12 else ""
        values = member[name].values[order] / unit
        axes.plot(member.frequency.values[order] / GHZ, values, marker=marker, **style)
    axes.set_xlabel(FREQUENCY_LABEL)


def channels(axes: Axes, group: xr.Dataset, frequency: str) -> Iterator[tuple[xr.Dataset, Style]]:
    """A few channels of a single run, or the first channel of each case of a sweep."""
    if "case" in group.dims:
        for member, style in members(axes, group):
            yield member.isel(channel=0), style
        return
    picked = spread(group.sizes["channel"], 3)
    for index, colour in zip(picked, shades(len(picked)), strict=True):
        channel = group.isel(channel=index)
        launched = np.unique(channel[frequency].values)
        label = f"{launched[0] / GHZ:.5g} GHz" if launched.size == 1 else ""
        if "start_time" in channel:
            label = f"chirp at {float(channel.start_time) * 1e6:.5g} µs"
        yield channel, {"color": colour, "label": label}
