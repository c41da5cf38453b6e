"""However a sweep is stopped, split or repeated, it ends in the same file."""

import glob
import os
import random
import shutil
import signal
import subprocess
import time

import pytest
from program import BINARY, Program, assert_identical, ensemble, wait_until, wait_until_saved
from slurm import submit_three_shards

pytestmark = pytest.mark.long

CASES = 400
SWEEP = ("sweep", ensemble(CASES), "-o", "s.h5")


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    yeecho = Program(tmp_path_factory.mktemp("unbroken"))
    yeecho(*SWEEP)
    return yeecho.read("s.h5")


def parts(yeecho):
    """Unlike Path.glob, this takes a folder that vanishes meanwhile for an empty one."""
    return sorted(
        yeecho.folder / name for name in glob.glob("s.h5.parts/*/*.part", root_dir=yeecho.folder)
    )


def temporary_files(yeecho):
    return set(glob.glob("s.h5.parts/*/*.tmp", root_dir=yeecho.folder))


def test_killed_at_random_moments(yeecho, unbroken):
    generator = random.Random(1)
    kills = 0
    while kills < 10:
        while not (yeecho.folder / "s.h5").exists():
            before = len(parts(yeecho))
            process = yeecho.start(*SWEEP, "--threads", generator.choice([1, 2]))
            # Every other kill waits for a new part, so that even a slow machine gets on.
            while kills % 2 and process.poll() is None and len(parts(yeecho)) == before:
                time.sleep(0.001)
            time.sleep(generator.uniform(0, 0.02 if kills % 2 else 0.3))
            process.kill()
            said = process.communicate()[1]
            assert process.returncode in (0, -signal.SIGKILL), said
            assert "damaged" not in said
            kills += process.returncode != 0
        assert_identical(unbroken, yeecho.read("s.h5"))
        (yeecho.folder / "s.h5").unlink()


def test_killed_while_merging(yeecho, unbroken):
    yeecho(*SWEEP, "--shard", "0/1")
    generator = random.Random(2)
    for attempt in range(1000):
        before = temporary_files(yeecho)
        process = yeecho.start(*SWEEP)
        while process.poll() is None and temporary_files(yeecho) <= before:
            time.sleep(0.001)
        time.sleep(generator.uniform(0, 0.005 * attempt))
        process.kill()
        process.communicate()
        if (yeecho.folder / "s.h5").exists():
            break
    assert_identical(unbroken, yeecho.read("s.h5"))


def test_shards_that_overlap_and_leave_gaps(yeecho, unbroken):
    shards = [yeecho.start(*SWEEP, "--shard", shard) for shard in ("0/3", "2/3", "1/7")]
    assert [shard.wait() for shard in shards] == [0, 0, 0]
    assert "resuming" in yeecho(*SWEEP, "--threads", "2").stderr
    assert_identical(unbroken, yeecho.read("s.h5"))
    assert yeecho.files() == ["case.json", "s.h5"]


def test_two_processes_on_one_output(yeecho, unbroken):
    both = [yeecho.start(*SWEEP) for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0]
    assert_identical(unbroken, yeecho.read("s.h5"))
    assert yeecho.files() == ["case.json", "s.h5"]


def test_interrupted(yeecho, unbroken):
    process = yeecho.start(*SWEEP)
    wait_until_saved(lambda: parts(yeecho), process)
    process.terminate()
    assert process.wait() == 130
    partial = yeecho.read("s.partial.h5")
    done = list(partial["cases/status"]).count("complete")
    assert partial["@status"] == partial["cases/status"][-1] == "interrupted"
    assert f"{done} of {CASES} cases are done" in yeecho(*SWEEP).stderr
    assert_identical(unbroken, yeecho.read("s.h5"))
    assert yeecho.files() == ["case.json", "s.h5"]


SMALL = ("sweep", ensemble(6), "-o", "s.h5")


def assert_equals_a_fresh_sweep(yeecho):
    yeecho("sweep", ensemble(6), "-o", "fresh.h5")
    assert_identical(yeecho.read("fresh.h5"), yeecho.read("s.h5"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-9],
        lambda data: bytes(len(data)),
        lambda data: bytes([data[0] ^ 1]) + data[1:],
        lambda data: data[:12] + b"\xff" + data[13:],
        lambda data: data[:-3] + bytes([data[-3] ^ 1]) + data[-2:],
    ],
    ids=["empty", "short", "zeros", "index", "size", "value"],
)
def test_a_damaged_part_is_run_again(yeecho, damage):
    yeecho(*SMALL, "--shard", "0/2")
    part = parts(yeecho)[0]
    part.write_bytes(damage(part.read_bytes()))
    assert f"{part.name}: this part is damaged" in yeecho(*SMALL).stderr
    assert_equals_a_fresh_sweep(yeecho)


@pytest.mark.parametrize(
    "other",
    [["--set", "parameters.n0=4e19"], ["--precision", "single"], ["--backend", "reference"]],
)
def test_parts_of_another_sweep_are_never_mixed_in(yeecho, other):
    yeecho(*SMALL, "--shard", "0/2", *other)
    foreign = parts(yeecho)
    assert "another config" in yeecho(*SMALL, "--shard", "1/2").stderr
    shutil.copy(foreign[0], next(p for p in parts(yeecho) if p not in foreign).parent)
    assert "3 of 6 cases are done" in yeecho(*SMALL).stderr
    assert_equals_a_fresh_sweep(yeecho)
    assert parts(yeecho) == foreign


def test_the_slurm_script_passes_names_as_text(yeecho):
    yeecho.command(ensemble(6))
    config = (yeecho.folder / "case.json").rename(yeecho.folder / "a 'b' $(touch x); *.json")
    output = '-o "q" `touch x`.h5'
    done = submit_three_shards(yeecho, config.name, output)
    assert "4 of 6 cases are done" in done.stderr
    submitted = (yeecho.folder / "submitted").read_text().split()
    assert {"--array=0-2", "--dependency=afterany:41"} <= set(submitted)
    assert submitted.count("--time=5") == 2
    assert yeecho.files() == sorted([config.name, output, "sbatch", "submitted"])
    (yeecho.folder / output).rename(yeecho.folder / "s.h5")
    assert_equals_a_fresh_sweep(yeecho)


@pytest.mark.parametrize(
    "printed",
    [
        "Welcome; 3 jobs wait.\n2026\n41;cluster\n*** Quota: 80 ***",
        "41\nHours left:\n5000",
        "Submitted batch job 41",
    ],
)
def test_the_slurm_script_finds_the_job_beside_a_banner(yeecho, printed):
    yeecho.command(ensemble(6))
    done = submit_three_shards(yeecho, "case.json", "s.h5", printed)
    assert "--dependency=afterany:41" in (yeecho.folder / "submitted").read_text().split()
    assert done.stdout == "submitted 3 shards as job 41, and their merge as job 41\n"


def test_the_slurm_script_stops_without_a_job_number(yeecho):
    yeecho.command(ensemble(6))
    with pytest.raises(subprocess.CalledProcessError) as failure:
        submit_three_shards(yeecho, "case.json", "s.h5", "Down for maintenance")
    assert (
        "Down for maintenance\nyeecho-slurm: sbatch printed no job number" in failure.value.stderr
    )


@pytest.mark.parametrize("node", ["first", "second"])
@pytest.mark.parametrize("other", [("--shard", "0/1000"), ()], ids=["empty shard", "merge"])
def test_no_process_deletes_the_folder_under_another(yeecho, unbroken, other, node):
    library = BINARY.parents[1] / "lib/liblocal_locks.so"
    if not library.exists():
        pytest.skip(f"there is no {library}")
    local = {**os.environ, "LD_PRELOAD": str(library)}
    shard = yeecho.start(*SWEEP, "--shard", "1/2", env={**local, "NODE": "first"})
    wait_until(lambda: glob.glob("s.h5.parts/*/*", root_dir=yeecho.folder), shard)
    shard.send_signal(signal.SIGSTOP)
    try:
        yeecho(*SWEEP, *other, env={**local, "NODE": node})
        assert (yeecho.folder / "s.h5.parts").exists()
    finally:
        shard.send_signal(signal.SIGCONT)
    assert shard.wait() == 0, shard.communicate()
    assert "resuming" in yeecho(*SWEEP, "--force").stderr
    assert_identical(unbroken, yeecho.read("s.h5"))
    assert yeecho.files() == ["case.json", "s.h5"]
