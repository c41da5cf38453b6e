"""Turns Python values into the program's arguments and into JSON."""

import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from .errors import InputError
from .files import PathLike
from .units import magnitude, require_unit, unit_of_key

Config = Mapping[str, Any] | PathLike


def plain(value: object, key: str, unit: str | None = None) -> Any:
    """The value of `key` in Python's own types. Its `unit` is by default that of the key."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        return {name: plain(inner, f"{key}.{name}".lstrip(".")) for name, inner in value.items()}
    if isinstance(value, list | tuple) and not all(type(inner) is float for inner in value):
        return [plain(inner, f"{key}.{index}", unit) for index, inner in enumerate(value)]
    if type(value) is int:  # A seed may be too large for NumPy.
        return value
    require_unit(key, value, unit or unit_of_key(key))
    array = np.asanyarray(magnitude(value))
    if array.dtype.kind not in "biufU":
        raise TypeError(f"a config cannot hold {value!r}; give numbers, texts, lists or dicts")
    # A masked value counts as NaN. astropy's arrays have no tolist().
    missing = np.broadcast_to(getattr(array, "mask", False), array.shape)
    array = np.asarray(array)
    if array.dtype.kind == "f":
        missing = missing | ~np.isfinite(array)
    if missing.any():
        row = f"row {np.argwhere(missing)[0][0] + 1} " if array.ndim else ""
        raise InputError(f"{key}: {row}is NaN or infinity; give a number, or remove that entry")
    return array.tolist()


def operand(path: PathLike) -> str:
    """Writes a path so that the program cannot take it for a flag."""
    name = os.fspath(path)
    return f"./{name}" if name.startswith("-") else name


def case(
    config: Config | None, overrides: Mapping[str, Any] | None, flag: str = ""
) -> tuple[list[str], str]:
    """The arguments and the standard input that describe a config."""
    words = [f"--set={k}={json.dumps(plain(value, k))}" for k, value in (overrides or {}).items()]
    if isinstance(config, Mapping):
        return [f"{flag}-", *words], json.dumps(plain(config, ""), indent=1)
    return words if config is None else [flag + operand(config), *words], ""


def flags(unit: str = "1", /, **options: object) -> list[str]:
    """A flag for each option that is given. Numbers are in `unit`."""
    return [
        f"--{name.replace('_', '-')}={plain(value, name, unit)}"
        for name, value in options.items()
        if value is not None
    ]


def ends(name: str, pair: object, unit: str = "Hz") -> list[str]:
    """A flag with the two ends of a range, if that is given."""
    return [] if pair is None else [f"--{name}", *map(str, plain(pair, name, unit))]


def output(path: PathLike, force: bool) -> list[str]:
    return ["--quiet", "-o", operand(path), *["--force"] * force]
