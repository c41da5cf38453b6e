"""Each write, sync, close and rename of an output fails in its turn."""

import itertools
import os
import resource
import shutil

import pytest
from program import BINARY, assert_identical, ensemble, pulse

FAILING_IO = BINARY.parents[1] / "lib/libfailing_io.so"
CONFIGS = {"run": pulse(output={"snapshots": 2}), "sweep": ensemble(2, output={"plasma": True})}


def forced_command(yeecho, maker, analyze):
    """The arguments that write out.h5: a run or a sweep, or the analysis of one."""
    if not analyze:
        return maker, CONFIGS[maker], "-o", "out.h5", "--force"
    yeecho(maker, CONFIGS[maker], "-o", "input.h5")
    return "analyze", "input.h5", "-o", "out.h5", "--force"


@pytest.mark.skipif(not FAILING_IO.exists(), reason=f"{FAILING_IO} has not been built")
@pytest.mark.parametrize("analyze", [False, True], ids=["itself", "analysis"])
@pytest.mark.parametrize("maker", CONFIGS)
def test_each_call_fails_in_turn(yeecho, maker, analyze):
    arguments = forced_command(yeecho, maker, analyze)
    output = yeecho.folder / "out.h5"
    yeecho(*arguments)
    expected, files = yeecho.read("out.h5"), set(yeecho.files())
    for call in itertools.count(1):
        output.write_text("older")
        shutil.rmtree(yeecho.folder / "out.h5.parts", ignore_errors=True)
        environment = {**os.environ, "LD_PRELOAD": str(FAILING_IO), "FAIL_CALL": str(call)}
        done = yeecho(*arguments, env=environment, status=None)
        if "injected" not in done.stderr:
            break
        assert done.returncode in (1, 2), (call, done.stderr)
        assert "No space left on device" in done.stderr
        assert "out.h5" in done.stderr
        assert output.read_text() == "older"
        assert set(yeecho.files()) - {"out.h5.parts"} == files
        assert not list(yeecho.folder.rglob("*.tmp"))
    assert call > 10
    assert done.returncode == 0, done.stderr
    assert_identical(expected, yeecho.read("out.h5"))


def file_size_limit(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("size", [0, 5000, 500_000])
def test_a_run_on_a_disk_that_stays_full(yeecho, size):
    done = yeecho("run", pulse(), preexec_fn=file_size_limit(size), status=1)
    assert done.stderr == "error: result.h5: cannot write: File too large\n"
    assert yeecho.files() == ["case.json"]


@pytest.mark.parametrize("size", [0, 5000])
@pytest.mark.parametrize("maker", CONFIGS)
def test_an_analysis_on_a_disk_that_stays_full(yeecho, maker, size):
    arguments = forced_command(yeecho, maker, analyze=True)
    done = yeecho(*arguments, preexec_fn=file_size_limit(size), status=1)
    assert done.stderr == "error: out.h5: cannot write: File too large\n"
    assert yeecho.files() == ["case.json", "input.h5"]


def test_a_sweep_keeps_its_parts_when_the_merge_finds_no_room(yeecho):
    arguments = ("sweep", ensemble(3), "-o", "s.h5")
    assert "resumes" in yeecho(*arguments, preexec_fn=file_size_limit(12_000), status=1).stderr
    assert yeecho.files() == ["case.json", "s.h5.parts"]
    assert "3 of 3 cases are done" in yeecho(*arguments).stderr
