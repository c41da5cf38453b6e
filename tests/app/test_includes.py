"""Data goes one way, and each heavy library stays in one place."""

import re

from program import ROOT

LAYERS = ["solver", "io", "app"]
HOMES = {
    r"nlohmann/": "io/config/",
    r"hdf5(_hl)?\.h|H5|io/hdf5/handle": "io/hdf5/",
    r"CLI/": "app/cli/main.cpp",
    r"cuda[_./]|cooperative_groups|.*\.cuh": "solver/backends/cuda/",
}
INCLUDES = [
    (path.relative_to(ROOT).as_posix(), header)
    for layer in LAYERS
    for path in (ROOT / layer).rglob("*")
    if path.suffix in (".hpp", ".cpp", ".h", ".c", ".cu", ".cuh")
    for header in re.findall(r'^\s*#\s*include\s*[<"]([^>"]+)', path.read_text(), re.MULTILINE)
]


def test_no_layer_includes_a_later_one():
    assert len(INCLUDES) > 100
    for file, header in INCLUDES:
        later = [*LAYERS[LAYERS.index(file.split("/")[0]) + 1 :], "tests", ".."]
        assert header.split("/")[0] not in later, f"{file} includes {header}"


def test_every_cuda_call_can_be_made_to_fail():
    code = "".join(path.read_text() for path in (ROOT / "solver/backends/cuda").iterdir())
    wrappers = (ROOT / "tests/cuda_faults/failing_cuda.cpp").read_text()
    for_messages = {
        "cudaDriverGetVersion",
        "cudaGetDevice",
        "cudaGetErrorName",
        "cudaGetErrorString",
    }
    calls = set(re.findall(r"\b(cuda[A-Z]\w+)\(", code)) - for_messages
    assert calls == set(re.findall(r"WRAP\((cuda\w+)", wrappers))


def test_libraries_stay_at_home():
    for file, header in INCLUDES:
        for library, home in HOMES.items():
            assert not re.match(library, header) or file.startswith(home), f"{file}: {header}"
