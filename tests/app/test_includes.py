"""Data goes one way, and each heavy library stays in one place."""

import re

from program import ROOT

LAYERS = ["solver", "io", "app"]
# Each folder of solver/ may use only those before it. docs/developing.md says what each is for.
SOLVER = ["core/", "gpu/", "plasma/", "experiment/", "optics/", "signal/", "interface/", "check/"]
SOLVER += ["frequency/"]
SOLVER += [f"fdtd/{part}/" for part in "scheme grid plan backends segments run solver".split()]
SOLVER += [f"fdtd2d/{part}/" for part in "scheme backends plan run".split()]
SOLVER += ["analysis/", "solvers.cpp"]
HOMES = {
    r"nlohmann/": ("io/config/", "io/import/imas_json.cpp", "app/cli/console.cpp"),
    r"hdf5(_hl)?\.h|H5|io/hdf5/handle": "io/hdf5/",
    r"(unsupported/)?Eigen/": (
        "solver/analysis/least_squares.cpp",
        "solver/core/fft.cpp",
        "solver/signal/ringing.cpp",
    ),
    r"CLI/": "app/cli/main.cpp",
    r"cuda[_./]|cooperative_groups|.*\.cuh": (
        "solver/gpu/",
        "solver/fdtd/backends/cuda/",
        "solver/frequency/cuda/",
        "solver/fdtd2d/backends/cuda/",
    ),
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


def place_in_solver(path):
    (place,) = (k for k, folder in enumerate(SOLVER) if path.startswith(f"solver/{folder}"))
    return place


def test_no_folder_of_the_solver_includes_a_later_one():
    pairs = [pair for pair in INCLUDES if all(path.startswith("solver/") for path in pair)]
    assert {place_in_solver(file) for file, _ in pairs} == set(range(len(SOLVER)))
    for file, header in pairs:
        assert place_in_solver(header) <= place_in_solver(file), f"{file} includes {header}"


def test_app_and_io_name_no_solver():
    """Only the C library has its own way to FDTD, since its caller steps the fields."""
    names = re.compile(
        r'''fdtd|\bfrequency::|solver/frequency|(==|!=) *"frequency"''', re.IGNORECASE
    )
    files = {file for file, _ in INCLUDES if file.startswith(("app/", "io/"))}
    naming = {file for file in files if names.search((ROOT / file).read_text())}
    assert naming == {"app/capi/driven_case.cpp", "app/capi/driven_case.hpp"}


def test_only_what_makes_a_source_knows_its_kind():
    users = {file for file, header in INCLUDES if re.search(r"/(pulse|comb|chirp)\.hpp", header)}
    assert users == {
        "io/config/read_source.cpp",
        "io/import/import.cpp",
        "solver/analysis/echo_model.cpp",
    }


def test_every_cuda_call_can_be_made_to_fail():
    code = "".join(path.read_text() for path in (ROOT / "solver").rglob("*.[ch]*"))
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
