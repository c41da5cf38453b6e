"""Chooses a file's panels, and lays them out as one slide."""

import io
import math
import re
import textwrap
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator

from .. import files
from ..arguments import Config
from ..errors import InputError
from ..files import Data, PathLike
from . import (
    analysis,
    animation,
    design,
    discharge,
    doppler,
    ensemble,
    fit,
    plane,
    plasma,
    recovered,
    signals,
    transmission,
    wave,
)
from .curves import verbatim

Panel = Callable[[Axes, Data], None]

TITLE_WIDTH = 95
FAINT_ECHO = 0.01
MOST_COLUMNS = 3
STYLE: Any = {
    "font.size": 13,
    "axes.titlesize": 14,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.12,
    "grid.color": "0.92",
    "legend.fontsize": 11,
    "legend.edgecolor": "none",
    "lines.linewidth": 2,
    "agg.path.chunksize": 10000,
    "text.usetex": False,
}


def doppler_panels(data: Data) -> list[Panel]:
    is_sweep = "cases" in data
    wanted: list[tuple[bool, Panel]] = [
        (not is_sweep, plane.cross_section if plane.is_in_machine(data) else plane.beam),
        (is_sweep, doppler.power),
        (is_sweep and doppler.has_flow(data), analysis.spectrum),
        (not is_sweep, doppler.spectrum),
        (doppler.has_flow(data), doppler.flow),
    ]
    return [panel for present, panel in wanted if present]


def panels_of(data: Data) -> list[Panel]:
    if data.kind == "config":
        return [design.frequencies, *[design.density] * bool(data.line.density_m3.any())]
    has_flux = "profile" in data and "psi_n" in data.profile and "cases" not in data
    if "burst" in data.attrs and "profile" in data:
        return [
            discharge.density,
            discharge.profiles,
            discharge.layer,
            *[discharge.profiles_on_flux] * has_flux,
        ]
    if data.kind == "fit":
        return [fit.profile, fit.delays, fit.residuals]
    if "doppler" in data:
        return doppler_panels(data)
    if "ensemble" in data:
        mean = [ensemble.profile, ensemble.profile_spread] if "x_mean" in data.ensemble else []
        if mean and not (data.ensemble.phase_rms > 0).any():  # Only the instrument's noise differs.
            return [*mean]
        return [
            *mean,
            ensemble.coherent_power,
            ensemble.phase_rms,
            ensemble.correlation,
            ensemble.length,
        ]
    single = data.kind == "result"
    chirp = signals.is_chirp(data)
    is_plane = single and plane.is_plane(data)
    has_wave = single and "wave" in data and not is_plane
    passes = transmission.passes(data)
    # An interferometer has next to no echo, whose delay and phase would only distract.
    spectrum, record = (
        name in data and (not passes or bool((abs(data[name].co) > FAINT_ECHO).any()))
        for name in ("reflection", "receiver")
    )
    # Steady tones in a static plasma give a constant, which the I/Q plane shows.
    is_constant = is_plane and record and not chirp and plane.is_constant(data)
    wanted: list[tuple[bool, list[Panel]]] = [
        (is_plane and plane.is_in_machine(data), [plane.cross_section]),
        (is_plane and ("plasma_map" in data or "wave" in data), [plane.beam]),
        (is_plane and "wave" in data, [plane.weighting]),
        (single and "plasma" in data and not is_plane, [plasma.profile]),
        (single and "snapshots" in data, [plasma.field]),
        (single and "echo" in data, [signals.echo]),
        (has_wave, [wave.field, wave.weighting]),
        (has_wave and wave.is_map(data), [wave.middle_weighting]),
        (spectrum, [signals.delay]),
        (spectrum and not (single and "echo" in data), [signals.amplitude]),
        (spectrum and not single, [signals.scatter]),
        (record and single and not is_constant, [signals.mixer]),
        (record and not is_constant, [signals.beat if chirp else signals.phase]),
        (record and not chirp, [signals.plane]),
        (single and "bistatic" in data, [plane.bistatic]),
        (passes, [transmission.amplitude, transmission.phase, transmission.polarization]),
        (transmission.loses_power(data), [transmission.power]),
        ("profile" in data, [recovered.profile]),
        (has_flux, [recovered.profile_on_flux]),
        ("spectrogram" in data and "cases" not in data, [analysis.spectrogram]),
        ("delay" in data and ("cases" in data or "spectrogram" not in data), [signals.delay]),
        (
            "profile" in data,
            [recovered.error_bars if recovered.is_measured(data) else recovered.error],
        ),
        ("delay" in data and "profile" not in data, [signals.amplitude]),
        (signals.is_absorbed(data), [signals.cyclotron_loss]),
        ("spectrum" in data, [analysis.spectrum, analysis.phase_spectrum]),
        ("correlation" in data, [analysis.correlation]),
    ]
    return [panel for present, panels in wanted if present for panel in panels]


def read(path: Config) -> Data:
    """Reads only the groups that the figure shows, since the others may be large."""
    if isinstance(path, Mapping) or Path(path).suffix.lower() == ".json":
        return design.read(path)
    outline = files.open(path, ["cases", "ensemble", "doppler"])
    if "ensemble" in outline and "doppler" not in outline:
        return outline
    if "burst" in outline.attrs:
        return files.open(path, ["profile"])
    groups = ["cases", "reflection", "receiver", "transmission", "cyclotron"]
    groups += ["delay", "profile", "spectrum", "correlation", "doppler"]
    if "cases" not in outline:
        groups += ["plasma", "snapshots", "echo", "wave", "spectrogram", "signal"]
        groups += ["parameters", "layers", "plasma_map", "bistatic"]
    return files.open(path, groups)


def title_of(data: Data) -> str:
    """A long description, such as an imported shot's, gives its first sentence without folders."""
    title = data.config.get("description") or data.path.name
    if len(title) > TITLE_WIDTH:
        title = re.sub(r"(?<!\S)[.~]*/\S*/", "", re.split(r"\.\s+(?=[A-Z])", title)[0])
    title = textwrap.shorten(title, 2 * TITLE_WIDTH - 20)
    if data.attrs["status"] != "complete":
        title += f" ({data.attrs['status']})"
    return verbatim(textwrap.fill(title, TITLE_WIDTH))


def name_the_cases(figure: Figure) -> None:
    """One legend under the panels, where it covers no curve."""
    lines: dict[str, Any] = {}
    for axes in figure.axes:
        for line, label in zip(*axes.get_legend_handles_labels(), strict=True):
            lines.setdefault(label, line)
    if not lines:
        return
    widest = max(len(row) for label in lines for row in label.splitlines())
    columns = max(1, 125 // (widest + 7))
    rows = math.ceil(len(lines) / columns) * max(label.count("\n") + 1 for label in lines)
    figure.supxlabel("\n".join(" " * rows), fontsize=17)  # Makes the layout leave room.
    legend = figure.legend(lines.values(), lines, loc="lower center", ncol=columns, fontsize=12)
    for line in legend.get_lines():
        line.set(linewidth=2, alpha=1)


def mosaic_of(count: int) -> list[list[int]]:
    """The panel in each cell. The first panel reaches down over the cells that are left over."""
    rows = 1 if count <= 2 else max(2, math.ceil(count / MOST_COLUMNS))
    columns = math.ceil(count / rows)
    cells = list(range(count))
    for row in range(1, rows * columns - count + 1):
        cells.insert(row * columns, 0)
    return [cells[row * columns : (row + 1) * columns] for row in range(rows)]


def mosaic_with_maps(count: int, maps: int) -> list[list[int]]:
    """The first panels are maps, which take two rows each."""
    others = list(range(maps, count))
    others += others[-1:] * (len(others) % 2)
    return [[*range(maps), *others[row::2]] for row in range(2)]


def animated(data: Data, output: PathLike) -> Figure:
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(12.8, 5.4), dpi=100, constrained_layout=True)
        figure.suptitle(title_of(data), fontsize=16)
        animation.animate(figure, data, output)
    return figure


def draw(source: Data | Config, output: PathLike | None, file_format: str | None = None) -> Figure:
    data = source if isinstance(source, Data) else read(source)
    if output is not None and (file_format or Path(output).suffix[1:].lower()) == "gif":
        return animated(data, output)
    panels = panels_of(data)
    if not panels:
        raise InputError(f"{data.path}: holds nothing to draw; finish the run first")
    maps = sum(panel in (plane.cross_section, plane.beam, plane.weighting) for panel in panels)
    mosaic = mosaic_with_maps(len(panels), maps) if maps else mosaic_of(len(panels))
    width = 12.8 * max(1, len(mosaic[0]) / MOST_COLUMNS)
    height = max(5.4, 3.6 * len(mosaic))
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(width, height), dpi=125, constrained_layout=True)
        figure.suptitle(title_of(data), fontsize=16)
        for cell, axes in figure.subplot_mosaic(mosaic).items():
            panels[cell](axes, data)
            for axis in (axes.xaxis, axes.yaxis):
                if isinstance(ticks := axis.get_major_locator(), AutoLocator):
                    ticks.set_params(steps=[1, 2, 5, 10])  # Avoids ticks such as 52.5.
        if "cases" in data:
            name_the_cases(figure)
        if output is not None:
            # If Matplotlib wrote the file, it would hide a full disk behind another error.
            image = io.BytesIO()
            figure.savefig(image, format=file_format or Path(output).suffix[1:] or None)
            Path(output).write_bytes(image.getvalue())
    return figure


def main(source: str, output: str, file_format: str) -> None:
    """What `yeecho plot` runs."""
    draw(source, output, file_format)
