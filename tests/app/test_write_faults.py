"""Each write, sync, close and rename of an output fails in its turn."""

import itertools
import os
import resource
import shutil

import pytest
from program import BINARY, assert_identical, ensemble, pulse

FAILING_IO = BINARY.parents[1] / "lib/libfailing_io.so"
COMMANDS = {"run": pulse(output={"snapshots": 2}), "sweep": ensemble(2)}


@pytest.mark.skipif(not FAILING_IO.exists(), reason=f"{FAILING_IO} has not been built")
@pytest.mark.parametrize("command", COMMANDS)
def test_each_call_fails_in_turn(yeecho, command):
    arguments = (command, COMMANDS[command], "-o", "out.h5", "--force")
    output = yeecho.folder / "out.h5"
    yeecho(*arguments)
    expected = yeecho.read("out.h5")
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
        assert set(yeecho.files()) <= {"case.json", "out.h5", "out.h5.parts"}
        assert not list(yeecho.folder.rglob("*.tmp"))
    assert call > 10
    assert_identical(expected, yeecho.read("out.h5"))


def file_size_limit(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("size", [0, 5000, 500_000])
def test_a_run_on_a_disk_that_stays_full(yeecho, size):
    done = yeecho("run", pulse(), preexec_fn=file_size_limit(size), status=1)
    assert done.stderr == "error: result.h5: cannot write: File too large\n"
    assert yeecho.files() == ["case.json"]


def test_a_sweep_keeps_its_parts_when_the_merge_finds_no_room(yeecho):
    arguments = ("sweep", ensemble(3), "-o", "s.h5")
    assert "resumes" in yeecho(*arguments, preexec_fn=file_size_limit(12_000), status=1).stderr
    assert yeecho.files() == ["case.json", "s.h5.parts"]
    assert "3 of 3 cases are done" in yeecho(*arguments).stderr
