"""Reads results, sweeps, analyses and fits."""

import json
import mmap
import os
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, cast

import netCDF4
import numpy as np
import xarray as xr

from .checksum import is_damaged
from .errors import InputError, YeechoWarning
from .temporary import TemporaryFile

PathLike = str | os.PathLike[str]
FORMAT_VERSION = 1


@dataclass(eq=False, repr=False)
class Data:
    """One file. Each group is an xarray.Dataset: `data.reflection`, or `data["reflection"]`."""

    path: Path
    kind: Literal["result", "sweep", "analysis", "fit", "config"]
    attrs: dict[str, Any]
    config: dict[str, Any]
    warnings: list[str]
    groups: dict[str, xr.Dataset]
    _temporary: TemporaryFile | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._temporary is not None:
            self.path = self._temporary.path

    def __contains__(self, name: str) -> bool:
        return name in self.groups

    def __getitem__(self, name: str) -> xr.Dataset:
        if name not in self.groups:
            raise KeyError(f"no group {name!r} in {self!r}")
        return self.groups[name]

    def __getattr__(self, name: str) -> xr.Dataset:
        if "groups" not in vars(self):  # While it is being copied or unpickled.
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.groups]

    def __repr__(self) -> str:
        return f"<yeecho {self.kind} {self.path}: {', '.join(self.groups)}>"


def open(path: PathLike, groups: Collection[str] | None = None) -> Data:
    """Reads a file into memory: all of it, or those of `groups` that it has."""
    file = Path(path).absolute()
    try:
        with _mapped(path) as root:
            attrs = {name: root.getncattr(name) for name in root.ncattrs()}
            _check_format(path, attrs)
            config, notes = (str(root[name][...]) for name in ("config", "warnings"))
            names = [name for name in root.groups if groups is None or name in groups]
            cases = root["case"][:].data if "case" in root.variables else None
            datasets = {name: _read_group(root, name, cases) for name in names}
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (OSError, RuntimeError, IndexError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(
            f"{path}: is not a yeecho file, or is damaged or cut short ({reason})"
        ) from None
    if (status := attrs.get("status")) != "complete":
        said = f"{path}: is partial, with the status {status}; its /warnings say why [stopped]"
        warnings.warn(said, YeechoWarning, stacklevel=2)
    kind = attrs.get("kind", "result" if cases is None else "sweep")
    return Data(file, kind, attrs, json.loads(config), _unescape(notes).splitlines(), datasets)


@contextmanager
def _mapped(path: PathLike) -> Iterator[netCDF4.Dataset]:
    """Given a name, netCDF would need a file system with locks, and would misread some names."""
    with Path(path).open("rb") as file:
        image = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
    if is_damaged(image):
        raise InputError(
            f"{path}: is damaged: its checksum does not fit its contents; copy or make it again"
        )
    with netCDF4.Dataset("image", memory=image) as root:
        yield root


def _check_format(path: PathLike, attrs: dict[str, Any]) -> None:
    if "yeecho_version" not in attrs or "format_version" not in attrs:
        raise InputError(f"{path}: is not a yeecho file, for it has no yeecho_version")
    if attrs["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{path}: has format {attrs['format_version']}, and this package reads "
            f"{FORMAT_VERSION}; use yeecho {attrs['yeecho_version']} or later"
        )


def _read_group(root: netCDF4.Dataset, name: str, cases: Any) -> xr.Dataset:
    """Each pair NAME_re and NAME_im becomes the complex NAME."""
    store = cast(Any, xr.backends.NetCDF4DataStore)(root, group=name)
    group = xr.open_dataset(store, decode_times=False).load()
    group.set_close(None)
    for stem in [str(key)[:-3] for key in group.data_vars if str(key).endswith("_re")]:
        real, imaginary = group[f"{stem}_re"], group[f"{stem}_im"]
        whole = real.copy(data=real.values + 1j * imaginary.values)
        whole.attrs["long_name"] = real.attrs["long_name"].removesuffix(", real part")
        group = group.drop_vars([f"{stem}_re", f"{stem}_im"]).assign({stem: whole})
    if "case" in group.dims:
        group = group.assign_coords(case=np.asarray(cases))
    return group


def _unescape(text: str) -> str:
    """The file's texts are ASCII, with JSON's escapes for other characters."""
    return re.sub(r"(\\u[0-9a-f]{4})+", lambda found: json.loads(f'"{found[0]}"'), text)
