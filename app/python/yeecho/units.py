"""Refuses a value that carries another unit than the expected one. Nothing is converted."""

import re
from collections import Counter
from collections.abc import Mapping

from .errors import InputError

# The longer of two endings that both fit comes first.
_KEY_ENDINGS = {
    "_m_per_s": "m/s",
    "_per_s": "1/s",
    "_per_m": "1/m",
    "_m3": "m-3",
    "_m": "m",
    "_s": "s",
    "_hz": "Hz",
    "_t": "T",
    "_ev": "eV",
    "_rad": "rad",
    "_deg": "deg",
    "_db": "dB",
    "polarization": "deg",
    "snapshots": "s",
}
# These take the unit of the key that holds them.
_INNER_KEYS = re.compile(r"values|from|to|[xyz]|\d+")
# A parameter has no unit of its own, so it may have any product of these. An angle is not among
# them, since a key takes degrees and a function takes radians.
_FORMULA_SYMBOLS = {"m", "s", "T", "eV"}
ANY_IN_FORMULAS = "that of a formula"
_SYMBOLS = {
    "met(er|re)s?": "m",
    "sec(onds?)?": "s",
    "hertz|hz": "Hz",
    "teslas?": "T",
    "electron_?volts?|ev": "eV",
    "radians?": "rad",
    "deg(rees?)?|°": "deg",
    "decibels?": "dB",
    "dimensionless|1|-": "",
}
_FACTOR = re.compile(r"\s*(/)?\s*([^\W\d]+|[°%]|[\d.]+(?:e[-+]?\d+)?|\S)(?:\^?\(?([-+]?\d+)\)?)?")


def unit_of(value: object) -> str | None:
    """The unit of xarray or h5py data, or of a quantity of pint or astropy."""
    attributes = getattr(value, "attrs", None)
    names = attributes if isinstance(attributes, Mapping) else {}
    found = next((names[name] for name in names if str(name).lower() in ("unit", "units")), None)
    inner = getattr(value, "data", None) if attributes is not None else None
    for holder in (value, inner):  # xarray may hold a quantity.
        for name in ("units", "unit"):
            found = getattr(holder, name, None) if found is None else found
    if found is None:
        return None
    return found.decode() if isinstance(found, bytes) else str(found)


def _powers(unit: str) -> dict[str, int]:
    """The power of each symbol, so that "1 / meter ** 3" equals "m^-3"."""
    text = re.sub(r"\s*(\*\*|\^)\s*", "^", unit.translate(str.maketrans("⁻¹²³⁴{}", "-1234()")))
    powers: Counter[str] = Counter()
    for slash, name, power in _FACTOR.findall(re.sub(r"[*·]|(?<!\d)\.", " ", text)):
        spelled = (s for words, s in _SYMBOLS.items() if re.fullmatch(words, name, re.IGNORECASE))
        symbol, exponent = next(spelled, name), int(power or 1) * (-1 if slash else 1)
        powers.update({"s": -exponent} if symbol == "Hz" else {symbol: exponent})
    return {symbol: power for symbol, power in powers.items() if symbol and power}


def unit_of_key(key: str) -> str:
    """The unit of a config's KEY.PATH."""
    parts = key.lower().removeprefix("sweep.").split(".")
    if parts[0] == "parameters" and parts[-1] != "count":
        return ANY_IN_FORMULAS
    name = next((part for part in reversed(parts) if not _INNER_KEYS.fullmatch(part)), "")
    return next((unit for end, unit in _KEY_ENDINGS.items() if name.endswith(end)), "1")


def require_unit(place: str, value: object, unit: str) -> None:
    found = unit_of(value)
    if found is None:
        return
    if unit == ANY_IN_FORMULAS:
        fits = _powers(found).keys() <= _FORMULA_SYMBOLS
        wanted = "the unit that its formulas need, and give the plain number"
    else:
        fits, wanted = _powers(found) == _powers(unit), "a pure number" if unit == "1" else unit
    if not fits:
        raise InputError(f'{place}: has the unit "{found}"; convert it to {wanted}')


def magnitude(value: object) -> object:
    """The numbers of a quantity of pint, which would warn if NumPy stripped its unit."""
    inner = getattr(value, "data", value) if hasattr(value, "attrs") else value
    return getattr(inner, "magnitude", value)
