"""The program's commands as functions."""

import json
import os
import shutil
import tempfile
import warnings
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np
import xarray as xr

from . import files
from .errors import InputError, YeechoWarning
from .files import Data, PathLike
from .measured import Signal
from .program import call

Config = Mapping[str, Any] | PathLike
Stored = Data | PathLike
Bands = Signal | Stored | Sequence[Signal | Stored]
Backend = Literal["auto", "cuda", "cpu", "reference"]
Precision = Literal["double", "single"]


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
    words, text = _case(config, overrides)
    flags = _flags(backend=backend, precision=precision, threads=threads, device=device)
    return _produce(["run", *words, *flags], text, output, force)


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
    words, text = _case(config, overrides)
    flags = _flags(backend=backend, precision=precision, threads=threads, device=device)
    return _produce(["sweep", *words, *flags], text, output, force)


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
    force: bool = False,
) -> Data:
    """Analyses a result, a sweep, or measured chirps: one file or `signal` for each band.

    A measurement needs a `config`. `edge` and `reference_distance` are in metres.
    """
    words, text = _case(config, overrides, "--config=")
    words += _flags(reference_distance=reference_distance, cutoff=cutoff, q_sign=q_sign, edge=edge)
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
    words, text = _case(config, overrides, "--config=")
    words += _flags(free=(free if isinstance(free, str) else ",".join(free)) or None, knots=knots)
    words += [word for low, high in omit for word in ("--omit", str(low), str(high))]
    return _produce(["fit", *map(_stored, _listed(analyses)), *words], text, output, force)


def cutoffs(config: Config, *, overrides: Mapping[str, Any] | None = None) -> xr.Dataset:
    """The cutoff and the delay of each frequency, by geometrical optics. NaN if it has none."""
    words, text = _case(config, overrides)
    lines = call(["cutoffs", *words], text).splitlines()
    frequency, x, delay = np.loadtxt(lines, delimiter=",", skiprows=1, ndmin=2).T
    return xr.Dataset(
        {
            "x": ("frequency", x, {"units": "m"}),
            "group_delay": ("frequency", delay, {"units": "s"}),
        },
        {"frequency": ("frequency", frequency, {"units": "Hz"})},
    )


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    array = np.asanyarray(value)
    if array.dtype.kind not in "biufU":
        raise TypeError(f"a config cannot hold {value!r}; give numbers, texts, lists or dicts")
    return array.tolist()


def _operand(path: PathLike) -> str:
    """Writes a path so that the program cannot take it for a flag."""
    name = os.fspath(path)
    return f"./{name}" if name.startswith("-") else name


def _listed(sources: Bands) -> list[Any]:
    several = isinstance(sources, Sequence) and not isinstance(sources, str)
    return list(cast(Sequence[Any], sources)) if several else [sources]


def _stored(source: Stored) -> str:
    return _operand(source.path if isinstance(source, Data) else source)


def _paths(sources: Bands, folder: str, name: str) -> list[str]:
    """The operand of each source. A signal is saved in `folder`, under `name` and its number."""
    paths = _listed(sources)
    for index, source in enumerate(paths):
        if isinstance(source, Signal):
            paths[index] = Path(folder, f"{name} {index + 1}")
            source.save(paths[index])
    return [_stored(path) for path in paths]


def _case(
    config: Config | None, overrides: Mapping[str, Any] | None, flag: str = ""
) -> tuple[list[str], str]:
    """The arguments and the standard input that describe a config."""
    words = [
        f"--set={key}={json.dumps(value, default=_plain)}"
        for key, value in (overrides or {}).items()
    ]
    if isinstance(config, Mapping):
        return [f"{flag}-", *words], json.dumps(config, default=_plain, indent=1)
    return words if config is None else [flag + _operand(config), *words], ""


def _flags(**options: object) -> list[str]:
    return [
        f"--{name.replace('_', '-')}={value}"
        for name, value in options.items()
        if value is not None
    ]


def _produce(words: list[str], text: str, output: PathLike | None, force: bool) -> Data:
    """Runs a command and opens its file. A temporary file is deleted together with its data."""

    def write(path: PathLike) -> Data:
        call([*words, "--quiet", "-o", _operand(path), *["--force"] * force], text)
        return files.open(path)

    if output is not None:
        data = write(output)
    else:
        folder = tempfile.mkdtemp(prefix="yeecho-")
        try:
            data = write(Path(folder, f"{words[0]}.h5"))
        except BaseException:
            shutil.rmtree(folder)
            raise
        weakref.finalize(data, shutil.rmtree, folder, ignore_errors=True)
    ignored = tuple(f" [{code}]" for code in data.config.get("ignore_warnings", []))
    for line in data.warnings:
        if not line.endswith(ignored):
            warnings.warn(line, YeechoWarning, stacklevel=3)
    return data
