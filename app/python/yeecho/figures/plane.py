"""Panels of two dimensions: the beam over the density, and what the other antennas receive."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure
from PIL import Image

from ..files import Data
from .curves import (
    BLUE,
    CM,
    DENSITY,
    DENSITY_LABEL,
    FREQUENCY_LABEL,
    GHZ,
    Floats,
    legend,
    shades,
    time_unit,
)
from .plasma import strength

UNCLIPPED = 0.999  # The fraction of a map within its colours. A resonance would hide the rest.
SURFACES = np.linspace(0.1, 1, 10)  # Of psi_n.
CUTOFF_COLOUR = "#00a0c0"
# Where there is no wave, the density shows through.
FLAME = LinearSegmentedColormap.from_list(
    "flame", [(1, 0.6, 0, 0), (1, 0.5, 0, 0.75), (0.8, 0.1, 0.1, 0.95), (0.3, 0, 0.2, 1)]
)
RIPPLES = LinearSegmentedColormap.from_list(
    "ripples", [(0.1, 0.2, 0.8, 1), (0.5, 0.15, 0.45, 0), (0.85, 0.1, 0.1, 1)]
)


def is_plane(data: Data) -> bool:
    return "height_m" in data.attrs


def is_constant(data: Data) -> bool:
    return bool((data.receiver.co == data.receiver.co.isel(time=0)).all())


def _image(axes: Axes, group: xr.Dataset, values: Floats, **style: Any) -> Any:
    x, y = group.x.values / CM, group.y.values / CM
    axes.set(xlabel="x (cm)", ylabel="y (cm)")
    axes.grid(False)
    return axes.imshow(
        values.T,
        origin="lower",
        interpolation="bicubic",
        extent=(x[0], x[-1], y[0], y[-1]),
        **style,
    )


def _colour_bar(axes: Axes, image: Any, label: str) -> None:
    """It is as high as the map, whose shape is fixed."""
    axes.figure.colorbar(image, cax=axes.inset_axes((1.04, 0, 0.05, 1)), label=label)


def _middle_wave(data: Data) -> xr.Dataset:
    return data.wave.sortby("frequency").isel(frequency=data.wave.sizes["frequency"] // 2)


def _shown_frequency(data: Data) -> float:
    if "wave" in data:
        return float(_middle_wave(data).frequency)
    launched = np.unique(data["reflection" if "reflection" in data else "receiver"].frequency)
    return float(launched[launched.size // 2])


def _cutoff(axes: Axes, data: Data) -> None:
    if "plasma_map" not in data or not {"wave", "reflection", "receiver"} & set(data.groups):
        return
    plasma, frequency = data.plasma_map, _shown_frequency(data)
    cutoffs = plasma.cutoff_frequency.values
    if cutoffs.min() < frequency < cutoffs.max():
        x, y = plasma.x.values / CM, plasma.y.values / CM
        axes.contour(x, y, cutoffs.T, [frequency], colors=CUTOFF_COLOUR, linewidths=1.2)
        axes.plot([], [], color=CUTOFF_COLOUR, lw=1.2, label=f"Cutoff, {frequency / GHZ:.4g} GHz")
        axes.legend(loc="lower left", handlelength=1, fontsize=9)


def _antennas(axes: Axes, data: Data) -> None:
    """An arrow along the axis of each."""
    source, length = data.config["source"], 0.15 * axes.get_xlim()[1]
    owners: list[dict[str, Any]] = [{}, *data.config.get("receivers", [])]
    for own in owners:
        y, elevation = ((source | own).get(key, 0) for key in ("y_m", "elevation_deg"))
        if isinstance(y, str) or isinstance(elevation, str):  # A formula.
            continue
        tip = (
            length * np.cos(np.radians(elevation)),
            y / CM + length * np.sin(np.radians(elevation)),
        )
        axes.annotate(
            "", tip, (0, y / CM), arrowprops={"arrowstyle": "<-" if own else "->", "color": "black"}
        )


def _density(axes: Axes, data: Data) -> None:
    if "plasma_map" not in data:
        return
    density = data.plasma_map.density.values / DENSITY
    # Its darkest grey is light enough for the wave to be seen on it.
    greys = LinearSegmentedColormap.from_list("greys", ["white", "0.45"])
    image = _image(axes, data.plasma_map, density, cmap=greys, vmin=0)
    _colour_bar(axes, image, DENSITY_LABEL)


def rays_of(data: Data) -> Iterator[tuple[Floats, Floats, Any]]:
    """The x, the y and the colour of the beam's axis at each frequency."""
    group = data.doppler if "doppler" in data else data.groups.get("plasma_map")
    if group is not None and "ray_x" in group:
        yield from zip(
            group.ray_x.values, group.ray_y.values, shades(len(group.ray_x)), strict=True
        )


def _surfaces(axes: Axes, data: Data) -> None:
    if "plasma_map" in data and "psi_n" in data.plasma_map:
        plasma = data.plasma_map
        x, y = plasma.x.values / CM, plasma.y.values / CM
        axes.contour(x, y, plasma.psi_n.values.T, SURFACES, colors="0.35", linewidths=0.5)


def beam(axes: Axes, data: Data) -> None:
    _density(axes, data)
    if "wave" in data:
        field = strength(_middle_wave(data))
        _image(axes, data.wave, field, cmap=FLAME, vmin=0, vmax=np.quantile(field, UNCLIPPED))
    _surfaces(axes, data)
    _cutoff(axes, data)
    _antennas(axes, data)
    if "wave" not in data:
        axes.autoscale(False)
        for x, y, colour in rays_of(data):
            axes.plot(x / CM, y / CM, color=colour, lw=1.3)
    axes.set_title("Beam and plasma" if "wave" in data else "Plasma and antennas")


def is_in_machine(data: Data) -> bool:
    return "plasma_map" in data and {"R", "psi_n"} <= set(data.plasma_map.variables)


def cross_section(axes: Axes, data: Data) -> None:
    """The config's map of psi_n spans the whole plasma, and the file's only the beam."""
    plasma, given = data.plasma_map, data.config["plasma"]["psi_n"]
    inwards = np.sign(float(plasma.R[-1] - plasma.R[0]))

    def machine(x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return float(plasma.R[0]) + inwards * x, y + float(plasma.Z[0] - plasma.y[0])

    x, y, psi_n = plasma.x.values, plasma.y.values, plasma.psi_n.values
    if isinstance(given, dict) and "y_m" in given and given.get("scale", 1) == 1:
        with suppress(ValueError):  # It may hold formulas.
            x, y, psi_n = (np.array(given[key], float) for key in ("x_m", "y_m", "values"))
    axes.contourf(*machine(x, y), psi_n.T, [-1, 1], colors="0.93")
    widths = [1.4 if level == 1 else 0.5 for level in SURFACES]
    axes.contour(*machine(x, y), psi_n.T, SURFACES, colors="0.35", linewidths=widths)
    if "wave" in data:
        field = strength(_middle_wave(data)).T
        top = np.quantile(field, UNCLIPPED)
        extent = (*plasma.R.values[[0, -1]], *plasma.Z.values[[0, -1]])
        limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
        axes.imshow(field, cmap=FLAME, vmin=0, vmax=top, origin="lower", extent=extent, zorder=3)
        axes.set(**limits)
    else:
        for ray_x, ray_y, colour in rays_of(data):
            axes.plot(*machine(ray_x, ray_y), color=colour, lw=1.3)
    axes.set(title="Cross-section", xlabel="R (m)", ylabel="Z (m)", aspect="equal")
    axes.grid(False)


def weighting(axes: Axes, data: Data) -> None:
    weight = abs(_middle_wave(data).sensitivity.values)
    top = np.quantile(weight, UNCLIPPED)
    image = _image(axes, data.wave, weight / top, cmap="Purples", norm=PowerNorm(0.7, 0, 1))
    _colour_bar(axes, image, f"|Sensitivity| / {top:.2g} m")
    _cutoff(axes, data)
    if (named := axes.get_legend()) is not None:
        named.remove()
    axes.set_title("Weighting function")


def bistatic(axes: Axes, data: Data) -> None:
    received = data.bistatic.co
    if "frequency" in received.dims:
        received = received.sortby("frequency")
        along, label = received.frequency.values / GHZ, FREQUENCY_LABEL
    else:
        received = received.isel(channel=0)
        unit, label = time_unit(float(received.time[-1]))
        along = received.time.values / unit
    colours = shades(len(received)) if len(received) > 1 else [BLUE]
    for index, (row, colour) in enumerate(zip(received.values, colours, strict=True)):
        axes.plot(along, abs(row), color=colour, lw=1.3, label=f"Receiver {index}")
    axes.set(title="Other antennas", xlabel=label, ylabel="Amplitude")
    axes.set_ylim(0, 1.3 * axes.get_ylim()[1])
    legend(axes, loc="upper right")


def film(figure: Figure, data: Data, frames: int) -> Iterator[Image.Image]:
    """One period of the middle frequency. In X mode it shows Ey."""
    axes, wave = figure.subplots(), _middle_wave(data)
    name = "Ez" if abs(wave.Ez).max() > 0 else "Ey"
    field = wave[name].values
    _density(axes, data)
    top = np.quantile(abs(field), UNCLIPPED)
    image = _image(axes, data.wave, field.real, cmap=RIPPLES, vmin=-top, vmax=top)
    _cutoff(axes, data)
    axes.set_title(f"{name} at {float(wave.frequency) / GHZ:.5g} GHz")
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    figure.set_layout_engine("none")  # Nothing but the wave may move.
    for index in range(frames):
        image.set_data((field * np.exp(-2j * np.pi * index / frames)).real.T)
        canvas.draw()
        yield (
            Image.fromarray(np.asarray(canvas.buffer_rgba()))
            .convert("RGB")
            .quantize(128, dither=Image.Dither.NONE)
        )
