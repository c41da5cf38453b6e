"""Uses every public name of the release's Python package. Writes into the working folder."""

import warnings
from pathlib import Path

import numpy as np
import xarray as xr
import yeecho
from matplotlib.figure import Figure

x = np.linspace(0.01, 0.06, 11)
config = {
    "grid": {"length_m": 0.06, "cells": 301},
    "plasma": {"density_m3": {"x_m": x, "values": 5e20 * (x - 0.01)}},
    "source": {"type": "pulse", "band_hz": [20e9, 30e9]},
}
options = {"backend": "cpu", "precision": "double", "threads": 1, "force": True}


def raised_by(function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except yeecho.YeechoError as error:
        return error
    return None


result = yeecho.run(config=config, output="run.h5", overrides={"output.snapshots": 2}, **options)
assert isinstance(result, yeecho.Data)
assert (result.kind, result.path) == ("result", Path("run.h5").absolute())
assert result.attrs["status"] == "complete"
assert result.config["grid"]["far_end"] == "absorber"
assert isinstance(result.warnings, list)
assert "echo" in result and "receiver" not in result
assert isinstance(result.groups, dict) and isinstance(result["plasma"], xr.Dataset)
assert result.snapshots.Ez.sizes == {"time": 2, "x": 301}
echo = result.reflection.co.sel(frequency=25e9, method="nearest").item()
assert isinstance(echo, complex)
# Total reflection, to the project's accuracy.
assert (abs(abs(result.reflection.co) - 1) < 2e-3).all()
again = yeecho.run(result.config, backend="cpu", threads=1)
assert again.reflection.co.equals(result.reflection.co)

opened = yeecho.open(path="run.h5", groups=["reflection"])
assert list(opened.groups) == ["reflection"]
assert yeecho.open(Path("run.h5")).plasma.equals(result.plasma)

blind = yeecho.analyze(result=result, output="blind.h5", edge=0.01, cold=True, force=True)
assert (blind.kind, blind.attrs["edge_m"], blind.attrs["cold"]) == ("analysis", 0.01, 1)
profile = yeecho.analyze("run.h5").profile
assert (abs(profile.x - profile.x_true) < 1e-3).all()  # The inversion promises a millimetre.

cutoffs = yeecho.cutoffs(config=config, overrides={"source.band_hz": [22e9, 28e9]})
depth = 0.01240443 * cutoffs.frequency**2 / 5e20
assert cutoffs.frequency[0] == 22e9
# One cell, and light's round trip over it.
assert (abs(cutoffs.x - 0.01 - depth) < 2e-4).all()
assert (abs(cutoffs.group_delay - (0.02 + 4 * depth) / 299792458) < 1.4e-12).all()

swept = {"sweep.plasma.collision_rate_per_s": np.array([0, 1e9])}
scan = yeecho.sweep(config=config, output=Path("scan.h5"), overrides=swept, **options)
assert (scan.kind, scan.reflection.co.dims) == ("sweep", ("case", "frequency"))
assert np.isfinite(scan.reflection.co).all()
assert list(scan.cases["plasma.collision_rate_per_s"]) == [0, 1e9]
assert yeecho.sweep(scan.config, backend="cpu", threads=1).reflection.co.equals(scan.reflection.co)

assert isinstance(yeecho.plot(source=blind, output="blind.png"), Figure)
assert Path("blind.png").read_bytes().startswith(b"\x89PNG")
assert isinstance(yeecho.plot("scan.h5"), Figure)

exists = raised_by(yeecho.run, config, "run.h5")
assert isinstance(exists, yeecho.InputError) and isinstance(exists, ValueError)
# Without a config this is the built-in example, here on a GPU that does not exist.
failed = raised_by(yeecho.run, backend="cuda", device=999)
assert type(raised_by(yeecho.sweep, scan.config, backend="cuda", device=999)) is type(failed)
assert isinstance(failed, yeecho.RunError) and isinstance(failed, RuntimeError)

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always", yeecho.YeechoWarning)
    vacuum = yeecho.run(config, overrides={"plasma.density_m3": 0}, backend="cpu", threads=1)
issued = [str(each.message) for each in caught if each.category is yeecho.YeechoWarning]
assert issued and issued == vacuum.warnings
assert all(isinstance(text, str) for text in vacuum.warnings)
assert issubclass(yeecho.YeechoWarning, UserWarning)

summary = yeecho.check(config, overrides={"grid.order": 4}, backend="cpu", threads=1)
assert isinstance(summary, dict) and "301 cells" in summary["grid"] and "about" in summary["cost"]
assert repr(summary).startswith("grid       301 cells")
assert 0 < yeecho.verify(result, tolerance=0.01) < 0.01
assert isinstance(raised_by(yeecho.verify, result, 1e-12), yeecho.RunError)
assert any(line.startswith("CPU") for line in yeecho.devices())
long = yeecho.cutoffs(config, long=True)
assert (long.cutoff == "O").all() and np.isnan(long.R).all()
assert {"density", "cyclotron_loss"} <= set(long)

folder = Path(__file__).parent
burst = yeecho.run(
    folder / "cases/burst.json", overrides={"solver": "frequency", "time_segments": 1}
)
chirps = yeecho.signal(burst.signal.frequency, burst.signal.I + 1j * burst.signal.Q)
measured = yeecho.analyze(chirps, config=burst.config, q_sign="+")
fitted = yeecho.fit(measured, config=burst.config, free=["height"], omit=[(25e9, 26e9)])
assert fitted.kind == "fit"

files = {"equilibrium": folder / "import/circular.geqdsk", "profiles": folder / "import/flux.csv"}
shot = yeecho.import_shot(**files, polarization="O", band=(10e9, 20e9))
assert shot["source"]["band_hz"] == [10e9, 20e9]
assert callable(yeecho.export)
