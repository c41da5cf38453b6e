"""C and IDL programs written for the library of releases 0.1.0 and 0.2.0 still work."""

import re
import shutil
import subprocess

import pytest
from library import GDL, LIBRARY, PREFIX, needs_library
from program import ROOT
from releases import FROZEN

pytestmark = needs_library


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@needs("cc")
@pytest.mark.parametrize("header", [FROZEN, ROOT / "app/capi"], ids=["released", "present"])
def test_the_c_program_runs(tmp_path, header):
    """With the released header it stands for an old binary, and with the present one a rebuild."""
    shutil.copy(FROZEN / "program.c", tmp_path)
    link = [f"-L{LIBRARY.parent}", f"-Wl,-rpath,{LIBRARY.parent}", "-lyeecho", "-lm"]
    output_of("cc", "-std=c99", "-Werror", f"-I{header}", "program.c", *link, cwd=tmp_path)
    assert output_of(tmp_path / "a.out") == ""  # The library never prints.


@needs("readelf")
def test_the_soname_is_the_releases():
    assert "[libyeecho.so.0]" in output_of("readelf", "-d", LIBRARY)


@needs("nm")
def test_every_released_name_is_exported():
    declared = re.findall(r"^int yeecho_(\w+)\(", (FROZEN / "yeecho.h").read_text(), re.M)
    assert len(declared) == 11
    exported = output_of("nm", "-D", "--defined-only", "-j", LIBRARY).split()
    assert {f"yeecho_{idl}{name}" for name in declared for idl in ("", "idl_")} <= set(exported)


@needs("gdl")
@pytest.mark.parametrize(
    "wrapper", [FROZEN, PREFIX / "share/yeecho/idl"], ids=["released", "present"]
)
def test_the_idl_procedure_runs(tmp_path, wrapper):
    """GDL exits with 0 after an error, so its output is the evidence."""
    shutil.copy(FROZEN / "every_method.pro", tmp_path)
    shutil.copy(wrapper / "yeecho__define.pro", tmp_path)
    typed = f"every_method, '{LIBRARY}'\nexit\n"
    assert "all is well" in output_of(*GDL, input=typed, cwd=tmp_path)
