"""Chooses a file's panels, and lays them out as one slide."""

import textwrap
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import files
from ..errors import InputError
from ..files import Data, PathLike
from . import analysis, ensemble, plasma, signals
from .curves import verbatim

Panel = Callable[[Axes, Data], None]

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


def panels_of(data: Data) -> list[Panel]:
    if "ensemble" in data:
        return [ensemble.coherent_power, ensemble.phase_rms, ensemble.correlation, ensemble.length]
    single = data.kind == "result"
    wanted: list[tuple[bool, list[Panel]]] = [
        (single and "plasma" in data, [plasma.profile]),
        (single and "snapshots" in data, [plasma.field]),
        (single and "echo" in data, [signals.echo]),
        ("reflection" in data, [signals.delay]),
        ("reflection" in data and not (single and "echo" in data), [signals.amplitude]),
        ("reflection" in data and not single, [signals.scatter]),
        ("receiver" in data, [signals.mixer, signals.plane]),
        ("profile" in data, [analysis.profile]),
        ("spectrogram" in data and "cases" not in data, [analysis.spectrogram]),
        ("delay" in data and ("cases" in data or "spectrogram" not in data), [signals.delay]),
        ("profile" in data, [analysis.error]),
        ("delay" in data and "profile" not in data, [signals.amplitude]),
        ("spectrum" in data, [analysis.spectrum, analysis.phase_spectrum]),
        ("correlation" in data, [analysis.correlation]),
    ]
    return [panel for present, panels in wanted if present for panel in panels]


def read(path: PathLike) -> Data:
    """Leaves on disk the large groups that the figure does not show."""
    outline = files.open(path, ["cases", "ensemble"])
    if "ensemble" in outline:
        return outline
    groups = ["cases", "reflection", "receiver", "delay", "profile", "spectrum", "correlation"]
    if "cases" not in outline:
        groups += ["plasma", "snapshots", "echo", "spectrogram"]
    return files.open(path, groups)


def title_of(data: Data) -> str:
    title = textwrap.shorten(data.config.get("description") or data.path.name, 170)
    if data.attrs["status"] != "complete":
        title += " (interrupted)"
    return verbatim(textwrap.fill(title, 90))


def draw(
    source: Data | PathLike, output: PathLike | None, file_format: str | None = None
) -> Figure:
    data = source if isinstance(source, Data) else read(source)
    panels = panels_of(data)
    if not panels:
        raise InputError(f"{data.path}: holds nothing to draw; finish the run first")
    cells = list(range(len(panels)))
    if len(cells) <= 2:
        mosaic, height = [cells], 5.4
    else:  # Two rows, and the first panel takes both if one cell would be left over.
        columns = (len(cells) + 1) // 2
        mosaic, height = [cells[:columns], [0] * (len(cells) % 2) + cells[columns:]], 7.2
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(12.8, height), dpi=125, constrained_layout=True)
        figure.suptitle(title_of(data), fontsize=17)
        for cell, axes in figure.subplot_mosaic(mosaic).items():
            panels[cell](axes, data)
        if output is not None:
            figure.savefig(output, format=file_format)
    return figure
