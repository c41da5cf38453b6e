"""The program's commands as functions."""

import json
import os
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np
import xarray as xr

from . import arguments, files
from .arguments import Config, case, ends, flags, operand
from .errors import InputError, YeechoWarning
from .files import Data, PathLike
from .measured import Signal
from .program import call
from .summary import Summary
from .temporary import TemporaryFile

Stored = Data | PathLike
Bands = Signal | Stored | Sequence[Signal | Stored]
Backend = Literal["auto", "cuda", "cpu", "reference"]
Precision = Literal["auto", "double", "single"]
CUTOFF_COLUMNS = {
    "frequency_hz": ("frequency", "Hz"),
    "x_m": ("x", "m"),
    "group_delay_s": ("group_delay", "s"),
    "cutoff": ("cutoff", ""),
    "y_m": ("y", "m"),
    "r_m": ("R", "m"),
    "z_m": ("Z", "m"),
    "psi_n": ("psi_n", "1"),
    "k_perp_per_m": ("k_perp", "m-1"),
    "density_m3": ("density", "m-3"),
    "cyclotron_loss_db": ("cyclotron_loss", "dB"),
}


def run(
    config: Config | None = None,
    output: PathLike | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    backend: Backend | None = None,
    precision: Precision | None = None,
    threads: int | None = None,
    device: int | None = None,
    force: bool = False,
) -> Data:
    """Runs one case, by default the built-in example. `overrides` maps KEY.PATH to a value."""
    words, text = case(config, overrides)
    words += flags(backend=backend, precision=precision, threads=threads, device=device)
    return _produce(["run", *words], text, output, force)


def sweep(
    config: Config,
    output: PathLike | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    backend: Backend | None = None,
    precision: Precision | None = None,
    threads: int | None = None,
    device: int | None = None,
    force: bool = False,
) -> Data:
    """Runs many cases. With an `output`, calling it again resumes an interrupted sweep."""
    words, text = case(config, overrides)
    words += flags(backend=backend, precision=precision, threads=threads, device=device)
    return _produce(["sweep", *words], text, output, force)


def check(
    config: Config,
    *,
    overrides: Mapping[str, Any] | None = None,
    backend: Backend | None = None,
    precision: Precision | None = None,
    threads: int | None = None,
    device: int | None = None,
) -> Summary:
    """Checks a config without running it, and tells its grid, cutoffs, cost and output size."""
    words, text = case(config, overrides)
    words += flags(backend=backend, precision=precision, threads=threads, device=device)
    return Summary(call(["check", *words], text, warn=True))


def verify(result: Stored, tolerance: float | None = None) -> float:
    """The result's error, by a more exact solution. Raises RunError if it exceeds `tolerance`."""
    return float(call(["verify", _stored(result), *flags(tolerance=tolerance)], warn=True)["error"])


def devices() -> list[str]:
    """One line for each GPU and for the CPU."""
    return list(call(["devices"])["devices"])


def analyze(
    result: Bands,
    output: PathLike | None = None,
    *,
    config: Config | None = None,
    overrides: Mapping[str, Any] | None = None,
    reference: Bands = (),
    reference_distance: float | None = None,
    cutoff: Literal["right", "left"] | None = None,
    q_sign: Literal["+", "-"] | None = None,
    edge: float | None = None,
    cold: bool = False,
    field_error: float | None = None,
    imas: PathLike | None = None,
    burst: int | None = None,
    stride: int | None = None,
    band: tuple[float, float] | None = None,
    window: float | None = None,
    delays: tuple[float, float] | None = None,
    first_fringe: float | None = None,
    threads: int | None = None,
    force: bool = False,
) -> Data:
    """Analyses a result, a sweep, or measured chirps: one file or `signal` for each band.

    A measurement needs a `config`. `burst` gives a profile from each so many chirps. Lengths,
    frequencies and delays are in m, Hz and s.
    """
    words, text = case(config, overrides, "--config=")
    words += flags("m", reference_distance=reference_distance, edge=edge)
    words += flags(cutoff=cutoff, q_sign=q_sign, field_error=field_error, imas=imas)
    words += flags(burst=burst, stride=stride, threads=threads)
    words += flags("Hz", window=window, first_fringe=first_fringe)
    words += ends("band", band) + ends("delays", delays, "s")
    with tempfile.TemporaryDirectory(prefix="yeecho-") as folder:
        words += _paths(result, folder, "signal")
        words += [f"--reference={path}" for path in _paths(reference, folder, "reference")]
        try:
            return _produce(["analyze", *words, *["--cold"] * cold], text, output, force)
        except InputError as error:
            raise InputError(str(error).replace(folder + os.sep, "")) from None


def fit(
    analyses: Stored | Sequence[Stored],
    output: PathLike | None = None,
    *,
    config: Config,
    overrides: Mapping[str, Any] | None = None,
    free: str | Sequence[str] = (),
    knots: int | None = None,
    omit: Sequence[tuple[float, float]] = (),
    force: bool = False,
) -> Data:
    """Fits the config's parameters named in `free`, or a free-form profile, to the delays.

    `omit` lists bands to leave out, each as its lowest and highest frequency in Hz.
    """
    words, text = case(config, overrides, "--config=")
    words += flags(free=(free if isinstance(free, str) else ",".join(free)) or None, knots=knots)
    words += [word for band in omit for word in ends("omit", band)]
    return _produce(["fit", *map(_stored, _listed(analyses)), *words], text, output, force)


def cutoffs(
    config: Config, *, overrides: Mapping[str, Any] | None = None, long: bool = False
) -> xr.Dataset:
    """The cutoff and the delay of each frequency, by geometrical optics. NaN if it has none.

    `long` adds which cutoff it is, its major radius and density, and the cyclotron loss. A sweep
    has the axis `case` too, and `frequency_by_case` if its frequencies differ.
    """
    words, text = case(config, overrides)
    columns = call(["cutoffs", *words, *["--long"] * long], text, warn=True)
    found = xr.Dataset()
    for heading, (name, unit) in CUTOFF_COLUMNS.items():
        if heading in columns:
            column = np.array(columns[heading], float if unit else str)
            found[name] = ("frequency", column, {"units": unit} if unit else {})
    return _by_case(found, columns) if "case" in columns else found


def _by_case(rows: xr.Dataset, columns: dict[str, Any]) -> xr.Dataset:
    """A sweep's rows, laid out as its results are."""
    cases = np.array(columns["case"], int)
    _, firsts = np.unique(cases, return_index=True)
    rows = rows.rename(frequency="row").assign(frequency_by_case=("row", rows.frequency.values))
    rows = rows.assign_coords(
        case=("row", cases), frequency=("row", np.arange(cases.size) - firsts[cases])
    )
    found = rows.drop_vars("row").set_index(row=["case", "frequency"]).unstack("row")
    frequencies = found.frequency_by_case.assign_attrs(units="Hz")
    if (frequencies == frequencies[0]).all():
        found = found.drop_vars("frequency_by_case")
        found["frequency"] = ("frequency", frequencies.values[0], frequencies.attrs)
    else:
        found = found.assign_coords(frequency_by_case=frequencies)
    swept = zip(columns["swept_keys"], columns["swept_values"], strict=True)
    return found.assign_coords({key: ("case", np.array(values)[firsts]) for key, values in swept})


def import_shot(
    output: PathLike | None = None,
    *,
    equilibrium: PathLike | None = None,
    profiles: PathLike | None = None,
    imas: PathLike | None = None,
    time: float | None = None,
    side: Literal["outboard", "inboard"] | None = None,
    antenna_r: float | None = None,
    antenna_z: float | None = None,
    polarization: Literal["O", "X"] | None = None,
    cutoff: Literal["right", "left"] | None = None,
    band: tuple[float, float] | None = None,
    first_fringe: bool = False,
    sol_decay: float | None = None,
    frequency: float | Sequence[float] | None = None,
    two_d: bool = False,
    elevation: float | None = None,
    waist: float | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """The config for a machine's files, in SI units. It is also saved if there is an `output`.

    `two_d` is the option --2d, and `elevation` is in degrees.
    """
    words = flags(equilibrium=equilibrium, profiles=profiles, imas=imas) + flags("s", time=time)
    words += flags("m", antenna_r=antenna_r, antenna_z=antenna_z, sol_decay=sol_decay, waist=waist)
    words += flags("deg", elevation=elevation) + ["--2d"] * two_d
    if frequency is not None:
        words += [
            f"--frequency={tone}"
            for tone in np.ravel(arguments.plain(frequency, "frequency", "Hz"))
        ]
    words += flags(side=side, polarization=polarization, cutoff=cutoff)
    words += ends("band", band) + ["--first-fringe"] * first_fringe
    with tempfile.TemporaryDirectory(prefix="yeecho-") as folder:
        path = Path(folder, "config.json") if output is None else Path(output)
        call(["import", *words, *arguments.output(path, force)], warn=True)
        lines = path.read_text().splitlines()
    return dict(json.loads("".join(line for line in lines if not line.lstrip().startswith("//"))))


def export(
    source: Stored,
    output: PathLike,
    *,
    overrides: Mapping[str, Any] | None = None,
    dd_version: str | None = None,
    force: bool = False,
) -> None:
    """Writes IMAS netCDF, or the profiles as .csv. `overrides` may place the antenna."""
    words = case(None, overrides)[0] + flags(dd_version=dd_version)
    call(["export", _stored(source), *words, *arguments.output(output, force)], warn=True)


def _listed(sources: Bands) -> list[Any]:
    several = isinstance(sources, Sequence) and not isinstance(sources, str)
    return list(cast(Sequence[Any], sources)) if several else [sources]


def _stored(source: Stored) -> str:
    return operand(source.path if isinstance(source, Data) else source)


def _paths(sources: Bands, folder: str, name: str) -> list[str]:
    """The operand of each source. A signal is saved in `folder`, under `name` and its number."""
    paths = _listed(sources)
    for index, source in enumerate(paths):
        if isinstance(source, Signal):
            paths[index] = Path(folder, f"{name} {index + 1}")
            source.save(paths[index])
    return [_stored(path) for path in paths]


def _produce(words: list[str], text: str, output: PathLike | None, force: bool) -> Data:
    """Runs a command and opens its file. A temporary file is deleted together with its data."""

    def write(path: PathLike) -> Data:
        call([*words, *arguments.output(path, force)], text)
        return files.open(path)

    if output is not None:
        data = write(output)
    else:
        temporary = TemporaryFile(f"{words[0]}.h5")
        try:
            data = write(temporary.path)
        except BaseException:
            temporary.remove()
            raise
        data._temporary = temporary
    ignored = tuple(f" [{code}]" for code in data.config.get("ignore_warnings", []))
    for line in data.warnings:
        if not line.endswith(ignored):
            warnings.warn(line, YeechoWarning, stacklevel=3)
    return data
