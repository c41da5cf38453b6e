"""What `yeecho export` runs: one file becomes an IMAS reflectometer IDS."""

import json
import logging
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import imas
import numpy as np
import xarray as xr

from . import commands, files
from .errors import InputError, RunError
from .files import Data

PROFILE_COMMENT = (
    "The phase is continuous and rises with frequency, so the delay is d(phase)/df / (2 pi). "
    "Amplitudes are for 1 V launched."
)
FLUCTUATION_COMMENT = (
    "The phase is continuous and rises with the path. I + iQ has a mixer's sign, so it is "
    "amplitude * exp(-i phase). Amplitudes are for 1 V launched."
)


@dataclass
class Setup:
    """What the program has worked out from the config, whose values may be formulas."""

    mode: str
    antenna_r: float
    end_r: float
    z: float
    sweep_time: float

    def radius(self, x: Any) -> Any:
        return self.antenna_r + np.sign(self.end_r - self.antenna_r) * x

    def fill_sight(self, line: Any) -> None:
        for point, r in ((line.first_point, self.antenna_r), (line.second_point, self.end_r)):
            point.r, point.z, point.phi = r, self.z, 0.0


def _columns(values: xr.DataArray) -> Any:
    """One column for each time."""
    return np.atleast_2d(values.values).astype(float).T


def _ever(is_known: xr.DataArray) -> Any:
    """At which frequencies something is known at any time."""
    return _columns(is_known).any(axis=1)


def _fill_layers(ids: Any, channel: Any, profile: xr.Dataset, setup: Setup) -> None:
    seen = profile.isel(frequency=_ever(profile.flag == 0))
    if seen.sizes["frequency"] == 0:
        return
    r = _columns(setup.radius(seen.x))
    for place in (ids, channel):
        position = place.position
        position.r, position.z = r, np.full_like(r, setup.z)
        if "x_error" in seen:
            position.r_error_upper = position.r_error_lower = _columns(seen.x_error)
        if "psi_n" in seen:
            position.rho_pol_norm = np.sqrt(np.maximum(_columns(seen.psi_n), 0))
        place.n_e.data = _columns(seen.density)
    channel.cut_off_frequency = np.broadcast_to(_columns(seen.frequency), r.shape).copy()


def _profile(factory: Any, data: Data, setup: Setup) -> Any:
    is_pulse = "reflection" in data or data.attrs.get("source_type") == "pulse"
    if not is_pulse and data.kind == "result":  # A chirp has a phase only once it is analysed.
        data = commands.analyze(data)
    echo = data["delay" if "delay" in data else "reflection"].sortby("frequency")
    if "phase" not in echo:
        raise InputError(f"{data.path}: is from an older yeecho and has no phase; analyse again")
    echo = echo.isel(frequency=_ever((echo.phase + echo.amplitude).notnull()))
    if echo.sizes["frequency"] == 0:
        raise InputError(f"{data.path}: has no echo at any frequency, so nothing to export")

    ids = factory.new("reflectometer_profile")
    ids.ids_properties.comment = PROFILE_COMMENT
    ids.ids_properties.homogeneous_time = 1
    if "time" in echo and echo.time.attrs["units"] != "s":
        raise InputError(
            f"{data.path}: counts chirps and has no times, which IMAS needs; "
            "analyse a signal with times, or export a .csv"
        )
    ids.time = echo.time.values if "time" in echo else [0.0]
    ids.type = "radar" if is_pulse else "frequency_swept"
    ids.channel.resize(1)
    channel = ids.channel[0]
    channel.name = (
        f"{echo.frequency.values[0] / 1e9:.4g} to {echo.frequency.values[-1] / 1e9:.4g} GHz"
    )
    channel.mode = setup.mode
    setup.fill_sight(channel.line_of_sight_emission)
    channel.frequencies = echo.frequency.values
    channel.phase.data, channel.amplitude.data = _columns(echo.phase), _columns(echo.amplitude)
    if setup.sweep_time > 0:
        channel.sweep_time = setup.sweep_time
    if "profile" in data:
        _fill_layers(ids, channel, data.profile, setup)
    return ids


def _fluctuation(factory: Any, receiver: xr.Dataset, setup: Setup) -> Any:
    ids = factory.new("reflectometer_fluctuation")
    ids.ids_properties.comment = FLUCTUATION_COMMENT
    ids.ids_properties.homogeneous_time = 0  # Otherwise each sample would need its own antenna.
    ids.channel.resize(receiver.sizes["channel"])
    for channel, frequency, co in zip(
        ids.channel, receiver.frequency.values, receiver.co.values, strict=True
    ):
        channel.name, channel.mode = f"{frequency[0] / 1e9:.9g} GHz", setup.mode
        channel.antennas_orientation.resize(1)
        antennas = channel.antennas_orientation[0]
        antennas.time = 0.0
        setup.fill_sight(antennas.line_of_sight_emission)
        channel.frequencies.data = frequency[None]
        channel.raw_signal.i_component = co.real[None]
        channel.raw_signal.q_component = -co.imag[None]
        channel.phase.data = np.unwrap(np.angle(co))[None]
        channel.amplitude.data = abs(co)[None]
        for signal in (channel.frequencies, channel.raw_signal, channel.phase, channel.amplitude):
            signal.time = receiver.time.values
    return ids


def _ids(factory: Any, data: Data, setup: Setup) -> Any:
    if "receiver" in data and setup.sweep_time == 0:
        return _fluctuation(factory, data.receiver, setup)
    if "spectrum" in data:
        raise InputError(f"{data.path}: is a cw analysis, which has no signal; export the result")
    if not data.groups:
        raise InputError(f"{data.path}: holds no signal to export; finish the run first")
    return _profile(factory, data, setup)


def main(source: str, output: str, version: str, setup: str) -> None:
    logging.getLogger("imas").setLevel(logging.ERROR)
    data = files.open(source, ["reflection", "receiver", "delay", "profile", "spectrum"])
    try:
        factory = imas.IDSFactory(version or None)
    except imas.exception.UnknownDDVersion as error:
        raise InputError(f"--dd-version: {error}") from None
    if not factory.exists("reflectometer_fluctuation"):
        raise InputError(f"--dd-version: {version} lacks some of the fields; give 3.39.0 or later")
    ids = _ids(factory, data, Setup(**json.loads(setup)))
    notes = (f"Warning: {warning}" for warning in data.warnings)
    ids.ids_properties.comment = "\n".join([str(ids.ids_properties.comment), *notes])
    ids.code.name, ids.code.version = "yeecho", data.attrs["yeecho_version"]
    config = escape(json.dumps(data.config))
    ids.code.parameters = f"<parameters><config>{config}</config></parameters>"
    ids.validate()
    with tempfile.TemporaryDirectory(prefix="yeecho-") as folder:
        named = Path(folder, "ids.nc")  # IMAS-Python chooses the format by the ending.
        try:
            with imas.DBEntry(str(named), "w", dd_version=factory.version) as entry:
                entry.put(ids)
        except RuntimeError as error:
            raise RunError(f"{named}: cannot write ({error}); is the disk full?") from None
        shutil.copyfile(named, output)
