"""Measured chirps that are held in arrays."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError
from .units import magnitude, require_unit


@dataclass(frozen=True, eq=False)
class Signal:
    """The chirps of one band, for `analyze`. Both arrays have one row for each chirp."""

    frequency: NDArray[np.float64]
    iq: NDArray[np.complex128]
    start_time: NDArray[np.float64] | None = None

    def save(self, path: Path) -> None:
        """Writes HDF5 with /signal. The analysis finds the sign of Q."""
        root = netCDF4.Dataset("image", "w", memory=0)  # On a disk it would need a lock.
        group = root.createGroup("signal")
        axes = ("channel", "time")
        for axis, size in zip(axes, self.iq.shape, strict=True):
            group.createDimension(axis, size)
        is_shared = bool((self.frequency == self.frequency[0]).all())
        columns = {
            "frequency": (axes[1:], self.frequency[0]) if is_shared else (axes, self.frequency),
            "I": (axes, self.iq.real),
            "Q": (axes, self.iq.imag),
            "start_time": (axes[:1], self.start_time),
        }
        for name, (own_axes, values) in columns.items():
            if values is not None:
                group.createVariable(name, "f8", own_axes)[:] = values
        Path(path).write_bytes(root.close())


def _numbers(name: str, values: ArrayLike, kinds: str) -> NDArray[Any]:
    try:
        array = np.atleast_2d(np.asanyarray(magnitude(values)))
    except ValueError:
        raise InputError(
            f"{name}: the chirps are of unequal length; remove those that are incomplete"
        ) from None
    if array.dtype.kind not in kinds or array.ndim > 2 or array.size == 0:
        raise InputError(
            f"{name}: has the type {array.dtype} and the shape {array.shape}; "
            "give numbers, with one row for each chirp"
        )
    # netCDF4 gives masked arrays.
    return np.where(getattr(array, "mask", False), np.nan, np.asarray(array))


def signal(frequency: ArrayLike, iq: ArrayLike, start_time: ArrayLike | None = None) -> Signal:
    """One band. `iq` is I + iQ, or I alone, with one row for each chirp.

    `frequency` is in Hz. It is one row for all chirps, or one row for each. `start_time` is
    the time of each chirp, in s.
    """
    for row in [frequency, *(frequency if isinstance(frequency, list | tuple) else ())]:
        require_unit("frequency", row, "Hz")
    hertz, samples = _numbers("frequency", frequency, "iuf"), _numbers("iq", iq, "iufc")
    if hertz.shape not in (samples.shape, (1, samples.shape[1])):
        raise InputError(
            f"frequency: has the shape {np.shape(frequency)}, and iq has {samples.shape}; "
            "give one frequency for each sample, and one row of iq for each chirp"
        )
    require_unit("start_time", start_time, "s")
    times = None if start_time is None else _numbers("start_time", start_time, "iuf").ravel()
    if times is not None and times.size != len(samples):
        raise InputError(
            f"start_time: has {times.size} values, and there are {len(samples)} chirps; "
            "give one time for each"
        )
    hertz = np.broadcast_to(hertz.astype(float), samples.shape)
    return Signal(hertz, samples.astype(complex, copy=False), times)
