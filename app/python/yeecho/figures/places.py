"""The axis that a profile is drawn against, and the separatrix on it."""

from dataclasses import dataclass

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from .curves import CM, GREY, X_LABEL, Floats, Style

SEPARATRIX: Style = {"color": GREY, "linestyle": "--", "linewidth": 1.2, "label": "Separatrix"}


@dataclass(frozen=True)
class Place:
    name: str
    unit: float
    label: str

    def of(self, group: xr.Dataset, suffix: str = "") -> Floats:
        return np.asarray(group[self.name + suffix].values / self.unit)

    def separatrix(self, group: xr.Dataset) -> float:
        """Where psi_n first falls through 1 on the way in. It is NaN if that is not known."""
        if "psi_n" not in group:
            return np.nan
        known = np.isfinite(group.psi_n.values)
        flux, places = group.psi_n.values[known], self.of(group)[known]
        for k in np.flatnonzero((flux[:-1] >= 1) & (flux[1:] < 1)):
            return float(np.interp(1, flux[[k + 1, k]], places[[k + 1, k]]))
        return np.nan

    def finish(self, axes: Axes, *groups: xr.Dataset) -> None:
        """Names the axis, and marks the separatrix of the first group that has one in view."""
        axes.set_xlabel(self.label)
        low, high = axes.get_xlim()
        for place in map(self.separatrix, groups):
            if low <= place <= high:
                axes.axvline(place, **SEPARATRIX)
                return

    def errors(self, layers: xr.Dataset) -> Floats:
        """`x_error` along this axis."""
        known = np.isfinite(layers.x.values)
        x, first = np.unique(layers.x.values[known], return_index=True)
        if x.size < 2:
            return np.zeros(known.size)
        slope = np.gradient(self.of(layers)[known][first], x)
        return np.asarray(layers.x_error.values * abs(np.interp(layers.x.values, x, slope)))


DEPTH = Place("x", CM, X_LABEL)
RADIUS = Place("R", 1, "Major radius R (m)")
FLUX = Place("psi_n", 1, "Normalised poloidal flux $\\psi_n$")


def place_in(group: xr.Dataset) -> Place:
    return RADIUS if "R" in group else DEPTH
