"""Panels of the wave that crosses the plasma, and of where the launched power goes."""

from collections.abc import Iterator

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..files import Data
from .curves import (
    FREQUENCY_LABEL,
    GHZ,
    GREY,
    Floats,
    Style,
    at_least,
    channels,
    legend,
    members,
    time_unit,
)
from .plasma import LIGHT_SPEED
from .signals import LAUNCHED_LABEL, is_chirp

FAINT = 1e-3  # The solver's default error. A weaker wave has no phase or polarization to show.
DASHES = ("-", "--", ":")


def passes(data: Data) -> bool:
    if "transmission" not in data:
        return False
    return bool((np.hypot(abs(data.transmission.co), abs(data.transmission.cross)) > FAINT).any())


def loses_power(data: Data) -> bool:
    if "reflection" not in data or "absorbed_power" not in data.reflection:
        return False
    return bool((data.reflection.absorbed_power + data.reflection.transmitted_power > FAINT).any())


def _spectra(axes: Axes, group: xr.Dataset) -> Iterator[tuple[Floats, xr.Dataset, Style]]:
    axes.set_xlabel(FREQUENCY_LABEL)
    for member, style in members(axes, group):
        rising = member.isel(frequency=np.argsort(member.frequency.values))
        marker = "o" if rising.sizes["frequency"] < 12 else ""
        yield rising.frequency.values / GHZ, rising, {**style, "marker": marker}


def _traces(axes: Axes, data: Data) -> Iterator[tuple[Floats, xr.Dataset, Style]]:
    """Each case or channel, with its place along the frequency or the time."""
    group = data.transmission
    if "time" not in group.dims:
        yield from _spectra(axes, group)
        return
    chirp = is_chirp(data)
    unit, label = time_unit(float(group.get("time_by_case", group.time).max()))
    axes.set_xlabel(LAUNCHED_LABEL if chirp else label)
    for channel, style in channels(axes, group, "frequency"):
        along = channel.frequency / GHZ if chirp else channel.time / unit
        yield along.values, channel, style


def _plot_dashed(axes: Axes, along: Floats, curves: list[Floats], style: Style) -> None:
    for index, values in enumerate(curves):
        axes.plot(along, values, linestyle=DASHES[index], **style)
        style = {**style, "label": ""}


def _name_the_dashes(axes: Axes, *names: str) -> None:
    """Puts the legend above the curves."""
    low, high = axes.get_ylim()
    axes.set_ylim(low, high + 0.2 * (high - low))
    keys = [Line2D([], [], color=GREY, linestyle=dashes) for dashes in DASHES[: len(names)]]
    axes.legend(keys, names, loc="upper center", ncol=2, handlelength=1.6, columnspacing=1)


def amplitude(axes: Axes, data: Data) -> None:
    for along, wave, style in _traces(axes, data):
        _plot_dashed(axes, along, [abs(wave.co.values), abs(wave.cross.values)], style)
    axes.set(title="Transmission", ylabel="Amplitude", ylim=(0, max(1.05, axes.get_ylim()[1])))
    _name_the_dashes(axes, "Co", "Cross")


def _number(data: Data, wave: xr.Dataset, section: str, key: str) -> float:
    """A case's value of a config key, or NaN if that is a formula."""
    if section in wave.coords:
        return np.nan
    path = f"{section}.{key}"
    value = wave[path].item() if path in wave.coords else data.config[section].get(key, 0)
    return float(value) if isinstance(value, int | float) else np.nan


def _vacuum_phase(data: Data, wave: xr.Dataset) -> Floats:
    """The phase k Nx length of a plane wave in empty space."""
    length = _number(data, wave, "grid", "length_m")
    if data.kind == "result" and "plasma" in data:
        length = float(data.plasma.x[-1])
    tilts = [_number(data, wave, "source", key) for key in ("elevation_deg", "azimuth_deg")]
    path = length * np.prod(np.cos(np.radians(tilts)))
    return np.asarray(2 * np.pi * wave.frequency.values / LIGHT_SPEED * path)


def phase(axes: Axes, data: Data) -> None:
    """What an interferometer measures: the phase less that of empty space, where that is known."""
    traces = list(_traces(axes, data))
    vacuum = [_vacuum_phase(data, wave) for _, wave, _ in traces]
    known = all(
        (np.isfinite(each) == np.isfinite(wave.frequency.values)).all()
        for each, (_, wave, _) in zip(vacuum, traces, strict=True)
    )
    is_record = "time" in data.transmission.dims
    for empty, (along, wave, style) in zip(vacuum, traces, strict=True):
        reference = empty if known else 0
        seen = abs(wave.co.values) > FAINT
        values = np.full(seen.size, np.nan)
        if is_record:
            record = np.unwrap(np.angle(wave.co.values * np.exp(-1j * reference))[seen])
            values[seen] = record - record[:1]
        else:
            values[seen] = (wave.phase.values - reference)[seen]
        axes.plot(along, values, **style)
    label = "Change (rad)" if is_record else "Phase − vacuum's (rad)" if known else "Phase (rad)"
    axes.set(title="Transmitted phase", ylabel=label)
    at_least(axes, 0.06)
    if data.kind == "result":
        legend(axes, loc="best")


def polarization(axes: Axes, data: Data) -> None:
    """The two angles of the polarization ellipse, from the Stokes parameters."""
    for along, wave, style in _traces(axes, data):
        co, cross = wave.co.values, wave.cross.values
        power, product = abs(co) ** 2 + abs(cross) ** 2, 2 * co.conj() * cross
        seen = power > FAINT**2
        twice = np.full((2, seen.size), np.nan)
        turn = np.arctan2(product.real, abs(co) ** 2 - abs(cross) ** 2)[seen]
        # The rotation is smallest at the highest frequency, so its turns are counted from there.
        way = 1 if "time" in wave.dims else -1
        twice[0, seen] = np.unwrap(turn[::way])[::way]
        twice[1, seen] = np.arcsin((product.imag[seen] / power[seen]).clip(-1, 1))
        _plot_dashed(axes, along, list(np.degrees(twice / 2)), style)
    axes.set(title="Polarization", ylabel="Angle (°)")
    at_least(axes, 0.2)
    _name_the_dashes(axes, "Rotation", "Ellipticity")


def power(axes: Axes, data: Data) -> None:
    for along, wave, style in _spectra(axes, data.reflection):
        passed, absorbed = wave.transmitted_power.values, wave.absorbed_power.values
        _plot_dashed(axes, along, [1 - passed - absorbed, passed, absorbed], style)
    axes.set(title="Power", ylabel="Fraction of the launched", ylim=(-0.03, 1.2))
    axes.set_yticks([0, 0.5, 1])
    _name_the_dashes(axes, "Reflected", "Transmitted", "Absorbed")
