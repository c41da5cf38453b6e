"""What CMake says on a machine that lacks something."""

import os
import re
import shutil
import subprocess

import pytest
from program import ROOT

needs_cmake = pytest.mark.skipif(not shutil.which("cmake"), reason="there is no cmake")
pytestmark = [pytest.mark.long, needs_cmake]


def configure(folder, *options, **environment):
    command = ["cmake", "-S", ROOT, "-B", folder / "build", "--log-level=NOTICE", *options]
    environment = {**os.environ, **environment}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def test_an_old_nvcc_gives_a_cpu_build_unless_cuda_is_asked_for(tmp_path):
    nvcc = tmp_path / "nvcc"
    nvcc.write_text("#!/bin/sh\necho 'Cuda compilation tools, release 11.5, V11.5.119'\n")
    nvcc.chmod(0o755)
    done = configure(tmp_path, CUDACXX=str(nvcc))
    assert done.returncode == 0, done.stderr
    assert re.fullmatch(r"yeecho: building for the CPU only, .*nvcc 11\.5 .*12\.0.*\n", done.stderr)
    assert "YEECHO_CUDA:BOOL=OFF" in (tmp_path / "build/CMakeCache.txt").read_text()
    done = configure(tmp_path, "-DYEECHO_CUDA=ON", CUDACXX=str(nvcc))
    assert done.returncode != 0
    assert "nvcc 11.5 is too old" in done.stderr


def test_missing_libraries_are_named_with_their_packages(tmp_path):
    absent = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("fmt", "nlohmann_json")]
    done = configure(tmp_path, *absent)
    assert done.returncode != 0
    assert "apt-get install libfmt-dev nlohmann-json3-dev\n" in done.stderr
    assert "conda install -c conda-forge fmt nlohmann_json\n" in done.stderr


def test_a_machine_without_a_gpu_compiles_no_gpu_code_until_asked(tmp_path):
    if not shutil.which("nvcc") or shutil.which("nvidia-smi") or os.path.exists("/dev/nvidiactl"):
        pytest.skip("this needs nvcc, and a machine without a GPU")
    for every in (False, True):
        done = configure(tmp_path, f"-DYEECHO_ALL_GPUS={every}", CUDAARCHS="")
        assert ("this machine has no GPU" in done.stderr) != every
        assert ("antenna.cu" in (tmp_path / "build/compile_commands.json").read_text()) == every


def test_the_code_is_compiled_for_the_cards_that_are_wanted(tmp_path):
    if not shutil.which("nvcc"):
        pytest.skip("there is no nvcc")
    smi = tmp_path / "nvidia-smi"
    smi.write_text("#!/bin/sh\necho 8.6; echo 8.6\n")
    smi.chmod(0o755)

    def cards(every):
        options = ["-DYEECHO_CUDA=ON", f"-DYEECHO_ALL_GPUS={every}"]
        done = configure(tmp_path, *options, PATH=f"{tmp_path}:{os.environ['PATH']}", CUDAARCHS="")
        assert done.returncode == 0, done.stderr
        return set(
            re.findall(r"\bsm_(\d+)", (tmp_path / "build/compile_commands.json").read_text())
        )

    known = subprocess.check_output(["nvcc", "--list-gpu-code"], text=True).split()
    assert cards("OFF") == {"86"}
    assert cards("ON") == {
        card for card in ("75", "80", "90", "100", "120") if f"sm_{card}" in known
    }
