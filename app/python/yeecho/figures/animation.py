"""The wave in the plasma, as a film."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ..errors import InputError
from ..files import Data, PathLike
from . import plane
from .curves import (
    BLUE,
    CM,
    DENSITY,
    DENSITY_LABEL,
    GHZ,
    GREY,
    ORANGE,
    X_LABEL,
    Floats,
    spread,
    time_unit,
)
from .plasma import depth

COLOURS = {"Ez": BLUE, "Ey": ORANGE, "Ex": "#2e9e5b"}
MOST_FRAMES, FRAMES_PER_PERIOD, FRAME_MS = 200, 24, 80
FAINT = 0.01  # A component that stays under this fraction of the strongest is left out.


@dataclass
class Film:
    """Each array but `x` has one row for each frame."""

    x: Floats
    fields: dict[str, Floats]
    density: Floats | None
    captions: list[str]


def _from_snapshots(data: Data) -> Film:
    frames = data.snapshots.isel(time=spread(data.snapshots.sizes["time"], MOST_FRAMES))
    unit, label = time_unit(np.ptp(frames.time.values))
    captions = [f"{label}: {time / unit:.4g}" for time in frames.time.values]
    density = frames.density.values if "density" in frames else None
    return Film(frames.x.values, {name: frames[name].values for name in COLOURS}, density, captions)


def _from_wave(data: Data) -> Film:
    """One period of the middle frequency."""
    wave = data.wave.sortby("frequency").isel(frequency=data.wave.sizes["frequency"] // 2)
    periods = np.arange(FRAMES_PER_PERIOD) / FRAMES_PER_PERIOD
    rotation = np.exp(-2j * np.pi * periods)
    fields = {name: np.outer(rotation, wave[name].values).real for name in COLOURS}
    captions = [f"{float(wave.frequency) / GHZ:.5g} GHz, {part:.2f} periods" for part in periods]
    return Film(wave.x.values, fields, None, captions)


def film_of(data: Data) -> Film:
    if data.kind != "result":
        raise InputError(f"{data.path}: is not the result of one run; draw it as .png instead")
    if "wave" in data:
        film = _from_wave(data)
    elif "snapshots" in data and data.snapshots.sizes["time"] > 1:
        film = _from_snapshots(data)
    else:
        setting = "snapshots=100" if data.attrs.get("solver", "fdtd") == "fdtd" else "wave=true"
        raise InputError(
            f"{data.path}: holds no wave to animate; run it again with --set output.{setting}"
        )
    if film.density is None and "plasma" in data:
        film.density = np.broadcast_to(data.plasma.density.values, film.fields["Ez"].shape)
    return film


def _frames(figure: Figure, film: Film, reach: float) -> Iterator[Image.Image]:
    """Draws the axes once, and then only what moves."""
    shown = film.x <= reach
    x, axes = film.x[shown] / CM, figure.subplots()
    peaks = {name: abs(values[:, shown]).max() for name, values in film.fields.items()}
    strongest = max(peaks.values()) or 1
    curves = [
        (axes.plot([], [], color=COLOURS[name], lw=1, label=name)[0], film.fields[name][:, shown])
        for name, peak in peaks.items()
        if peak >= FAINT * strongest
    ]
    axes.set(xlabel=X_LABEL, ylabel="E (V/m)", xlim=(0, x[-1]))
    axes.set_ylim(-1.1 * strongest, 1.1 * strongest)
    if film.density is not None:
        density, twin = film.density[:, shown] / DENSITY, axes.twinx()
        twin.set(ylabel=DENSITY_LABEL, ylim=(0, 1.1 * density.max() or 1))
        twin.grid(False)
        twin.spines.right.set_visible(True)
        curves.insert(0, (twin.plot([], [], color=GREY, label="Density")[0], density))
    lines = [line for line, _ in curves]
    axes.legend(handles=lines, loc="lower right", bbox_to_anchor=(1, 1), ncol=4, borderaxespad=0)
    caption = axes.text(0, 1.03, "", transform=axes.transAxes)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)
    for index, text in enumerate(film.captions):
        canvas.restore_region(background)
        caption.set_text(text)
        for line, rows in curves:
            line.set_data(x, rows[index])
        for artist in (*lines, caption):
            figure.draw_artist(artist)
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        yield picture.quantize(64, dither=Image.Dither.NONE)


def animate(figure: Figure, data: Data, output: PathLike) -> None:
    """Writes a GIF, and leaves its last frame in the empty `figure`."""
    if data.kind == "result" and "wave" in data and plane.is_plane(data):
        figure.set_size_inches(8, 7.2)
        first, *rest = plane.film(figure, data, FRAMES_PER_PERIOD)
    else:
        first, *rest = _frames(figure, film_of(data), depth(data))
    first.save(output, "GIF", save_all=True, append_images=rest, duration=FRAME_MS, loop=0)
