"""The Python package that came with the program under test."""

import importlib
import os
import sys

import pytest
from program import BINARY

for module in ("xarray", "netCDF4", "matplotlib"):
    pytest.importorskip(module)
FOLDER = BINARY.parents[1] / "share/yeecho/python"
if not FOLDER.exists():
    pytest.skip(f"there is no {FOLDER}", allow_module_level=True)
sys.path.insert(0, str(FOLDER))
os.environ["YEECHO_PYTHON"] = sys.executable

api = importlib.import_module("yeecho")
CPU = {"backend": "cpu", "threads": 1}
