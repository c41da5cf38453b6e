"""Panels of a sweep's statistics over its seeds."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..files import Data
from .curves import (
    CM,
    DENSITY,
    DENSITY_LABEL,
    FREQUENCY_LABEL,
    GHZ,
    GREY,
    MM,
    X_LABEL,
    Floats,
    Style,
    members,
    over_frequency,
)


def coherent_power(axes: Axes, data: Data) -> None:
    over_frequency(axes, data.ensemble, "coherent_power")
    seeds = int(data.ensemble["cases"].min())
    axes.set(title=f"Coherent power over {seeds} seeds", ylabel="|⟨r⟩|²", ylim=(0, 1.05))


def profile(axes: Axes, data: Data) -> None:
    for member, style in members(axes, data.ensemble):
        x, reach, density = member.x_mean / CM, member.x_spread / CM, member.density_mean / DENSITY
        axes.plot(x, density, **style)
        axes.fill_betweenx(density, x - reach, x + reach, color=style["color"], alpha=0.3, lw=0)
    axes.set(title="Mean profile ± σ", xlabel=X_LABEL, ylabel=DENSITY_LABEL)
    axes.set_ylim(bottom=0)


def profile_spread(axes: Axes, data: Data) -> None:
    for member, style in members(axes, data.ensemble):
        axes.plot(member.layer_frequency / GHZ, member.x_spread / MM, **style)
    axes.set(title="Spread of the cutoffs", xlabel=FREQUENCY_LABEL, ylabel="σ (mm)")
    axes.set_ylim(bottom=0)


def phase_rms(axes: Axes, data: Data) -> None:
    over_frequency(axes, data.ensemble, "phase_rms")
    axes.set(title="Phase fluctuation", ylabel="rms (rad)")
    axes.set_ylim(0, 1.1 * axes.get_ylim()[1])


def against_separation(
    axes: Axes, row: xr.Dataset, separation: Floats, placed: bool, style: Style
) -> None:
    """Draws both correlations. `separation` is between cutoffs if `placed`, else frequencies."""
    along, marker = separation / (CM if placed else GHZ), "o" * (separation.size < 12)
    axes.plot(along, row["correlation"], marker=marker, **style)
    axes.plot(along, row.phase_correlation, **{**style, "linestyle": "--", "linewidth": 1.3})
    axes.set_xlabel("Distance between cutoffs (cm)" if placed else "Frequency difference (GHz)")
    axes.set_ylabel("Correlation")


def finish_correlation(axes: Axes, title: str) -> None:
    level = axes.axhline(1 / np.e, color=GREY, linewidth=1, linestyle=":")
    keys = [Line2D([], [], color=GREY, linestyle=dashes) for dashes in ("-", "--")]
    axes.set(title=title, ylim=(min(0, axes.get_ylim()[0]), 1.3))
    axes.set_yticks([tick for tick in (-1, -0.5, 0, 0.5, 1) if tick >= axes.get_ylim()[0]])
    axes.legend([*keys, level], ["Signal", "Phase", "1/e"], loc="upper right", ncol=3)


def correlation(axes: Axes, data: Data) -> None:
    placed = bool(np.isfinite(data.ensemble.x_cutoff).any())
    for member, style in members(axes, data.ensemble):
        known = np.flatnonzero(np.isfinite(member.reference_frequency.values))
        row = member.isel(reference=known[known.size // 2])
        place = (member.x_cutoff if placed else member.frequency).values
        reference = np.nanargmin(abs(member.frequency.values - float(row.reference_frequency)))
        against_separation(axes, row, place - place[reference], placed, style)
    finish_correlation(axes, "Correlation with mid-band")


def length(axes: Axes, data: Data) -> None:
    for member, style in members(axes, data.ensemble):
        along, marker = member.reference_frequency / GHZ, "o" * (member.sizes["reference"] < 12)
        found = member.correlation_length / CM
        error = member.get("correlation_length_error", 0) / CM  # Older analyses have none.
        (line,) = axes.plot(along, found, marker=marker, **style)
        axes.fill_between(
            along, found - error, found + error, color=line.get_color(), alpha=0.2, lw=0
        )
    if not np.isfinite(data.ensemble.correlation_length).any():
        note = "Unknown: it needs a band over which\nthe correlation falls to 1/e"
        axes.text(0.5, 0.5, note, ha="center", va="center", color=GREY, transform=axes.transAxes)
    axes.set(title="Correlation length", xlabel="Reference frequency (GHz)", ylabel="Length (cm)")
    axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
