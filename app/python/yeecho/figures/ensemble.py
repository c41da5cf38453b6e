"""Panels of a sweep's statistics over its seeds."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..files import Data
from .curves import CM, GHZ, GREY, Floats, Style, legend, members, over_frequency


def coherent_power(axes: Axes, data: Data) -> None:
    over_frequency(axes, data.ensemble, "coherent_power")
    seeds = int(data.ensemble["cases"].min())
    axes.set(title=f"Coherent power over {seeds} seeds", ylabel="|⟨r⟩|²", ylim=(0, 1.05))


def phase_rms(axes: Axes, data: Data) -> None:
    over_frequency(axes, data.ensemble, "phase_rms")
    axes.set(title="Phase fluctuation", ylabel="rms (rad)")
    axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
    legend(axes, loc="upper left", bbox_to_anchor=(1, 1))


def against_separation(
    axes: Axes, row: xr.Dataset, separation: Floats, placed: bool, style: Style
) -> None:
    """Both correlations, against the distance between cutoffs if `placed`, else frequencies."""
    along, marker = separation / (CM if placed else GHZ), "o" * (separation.size < 12)
    axes.plot(along, row["correlation"], marker=marker, **style)
    axes.plot(along, row.phase_correlation, **{**style, "linestyle": "--", "linewidth": 1.3})
    axes.set_xlabel("Distance between cutoffs (cm)" if placed else "Frequency difference (GHz)")
    axes.set_ylabel("Correlation")
    keys = [Line2D([], [], color=GREY, linestyle=dashes) for dashes in ("-", "--")]
    axes.legend(keys, ["Signal", "Phase"], loc="upper right")


def correlation(axes: Axes, data: Data) -> None:
    placed = bool(np.isfinite(data.ensemble.x_cutoff).any())
    for member, style in members(axes, data.ensemble):
        known = np.flatnonzero(np.isfinite(member.reference_frequency.values))
        row = member.isel(reference=known[known.size // 2])
        place = (member.x_cutoff if placed else member.frequency).values
        reference = np.nanargmin(abs(member.frequency.values - float(row.reference_frequency)))
        against_separation(axes, row, place - place[reference], placed, style)
    axes.set_title("Correlation with the middle frequency")


def length(axes: Axes, data: Data) -> None:
    for member, style in members(axes, data.ensemble):
        axes.plot(member.reference_frequency / GHZ, member.correlation_length / CM, ".-", **style)
    if not np.isfinite(data.ensemble.correlation_length).any():
        note = "Unknown: it needs /plasma, and a band\nover which the correlation decays"
        axes.text(0.5, 0.5, note, ha="center", va="center", color=GREY, transform=axes.transAxes)
    axes.set(title="Correlation length", xlabel="Reference frequency (GHz)", ylabel="Length (cm)")
    axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
