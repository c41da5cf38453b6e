"""No damage to a file changes an answer in silence."""

import io
import random
import shutil
import zlib

import h5py
import pytest
from program import assert_identical, assert_same, ensemble, pulse

LINE = 23  # Bytes of the checksum's line.
CONFIGS = {"run": pulse(output={"snapshots": 2}), "sweep": ensemble(3, output={"plasma": True})}


def damaged_copies(whole, count):
    """Flipped bits and zeroed disk blocks: at random, and where the checksum itself is found."""
    generator = random.Random(13)
    size = len(whole)
    places = [generator.randrange(size) for _ in range(count)]
    for place in [*places, 0, 8, 40, 41, size - LINE - 1, size - LINE, size - 2]:
        flipped = bytearray(whole)
        flipped[place] ^= 1 << generator.randrange(8)
        yield flipped
        block = generator.choice([512, 4096])
        start = place // block * block
        zeroed = (whole[:start] + bytes(block) + whole[start + block :])[:size]
        if zeroed != whole:
            yield zeroed


@pytest.mark.parametrize("command", CONFIGS)
def test_analyze_refuses_every_damaged_copy(yeecho, command):
    yeecho(command, CONFIGS[command], "-o", "whole.h5")
    yeecho("analyze", "whole.h5", "-o", "analysis.h5")
    for copy in damaged_copies((yeecho.folder / "whole.h5").read_bytes(), 60):
        (yeecho.folder / "bad.h5").write_bytes(copy)
        yeecho.refuses("analyze", "bad.h5", "-o", "out.h5", saying=["bad.h5: is damaged"])


def test_verify_and_plot_refuse_a_changed_config(yeecho):
    yeecho("run", pulse())
    whole = (yeecho.folder / "result.h5").read_bytes()
    (yeecho.folder / "bad.h5").write_bytes(whole.replace(b"tanh((x - 0.09)", b"tanh((x - 0.08)"))
    for command in ("verify", "plot"):
        yeecho.refuses(command, "bad.h5", saying=["bad.h5: is damaged", "checksum"])


@pytest.mark.parametrize("name", ["result.h5", "analysis.h5"])
def test_python_refuses_every_damaged_copy(yeecho, name):
    api = pytest.importorskip("package").api
    yeecho("run", CONFIGS["run"])
    yeecho("analyze", "result.h5", "-o", "analysis.h5")
    assert api.open(yeecho.folder / name).attrs["status"] == "complete"
    for copy in damaged_copies((yeecho.folder / name).read_bytes(), 60):
        (yeecho.folder / "bad.h5").write_bytes(copy)
        with pytest.raises(api.InputError, match="bad.h5: is damaged"):
            api.open(yeecho.folder / "bad.h5", groups=[])


@pytest.mark.parametrize("ending", [-LINE + 1, -1, 0, 1, 512])
def test_bytes_more_or_less_at_the_end_do_not_turn_the_check_off(yeecho, ending):
    api = pytest.importorskip("package").api
    yeecho("run", pulse())
    whole = (yeecho.folder / "result.h5").read_bytes()
    bad = whole.replace(b"GCOL\x01\x00", b"GCOL\x01\x01")  # HDF5 ignores this byte.
    (yeecho.folder / "bad.h5").write_bytes((bad + bytes(512))[: len(whole) + ending])
    yeecho.refuses("verify", "bad.h5", saying=["bad.h5: is damaged"])
    with pytest.raises(api.InputError, match="bad.h5: is damaged"):
        api.open(yeecho.folder / "bad.h5", groups=[])


@pytest.mark.parametrize("command", CONFIGS)
def test_any_reader_notices_damage_to_a_number_or_the_config(yeecho, command):
    yeecho(command, CONFIGS[command], "-o", "whole.h5")
    whole = (yeecho.folder / "whole.h5").read_bytes()
    places = [("config", whole.index(b"tanh((x - 0.09)"), 15)]
    with h5py.File(yeecho.folder / "whole.h5") as file:
        for name, values in yeecho.read("whole.h5").items():
            if not name.startswith("@") and file[name].dtype.kind in "if" and values.size > 0:
                chunk = file[name].id.get_chunk_info(0)
                places.append((name, chunk.byte_offset, chunk.size))
    assert len(places) > 10
    for name, start, size in places:
        flipped, zeroed = bytearray(whole), bytearray(whole)
        flipped[start + size // 2] ^= 1
        zeroed[start : start + size] = bytes(size)
        for copy in (flipped, zeroed):
            with h5py.File(io.BytesIO(copy)) as file, pytest.raises((OSError, KeyError)):
                file[name][()]


@pytest.mark.parametrize("command", CONFIGS)
def test_netcdf_can_add_to_a_file(yeecho, command):
    api = pytest.importorskip("package").api
    yeecho(command, CONFIGS[command], "-o", "result.h5")
    phase = api.open(yeecho.folder / "result.h5").reflection.phase
    with pytest.importorskip("netCDF4").Dataset(yeecho.folder / "result.h5", "a") as file:
        file["reflection"].createVariable("turns", "f8", phase.dims)[:] = phase.values / 6.25
        file.note = "mine"
    assert_same(api.open(yeecho.folder / "result.h5").reflection.turns, phase / 6.25)
    yeecho("analyze", "result.h5", "-o", "a.h5")


def test_the_checksum_is_as_the_manual_says(yeecho):
    yeecho("run", pulse(output={"snapshots": 200}))
    whole = (yeecho.folder / "result.h5").read_bytes()
    assert len(whole) > 1 << 22  # Long enough that threads share it.
    assert whole[-LINE:] == b"\nyeecho crc32 %08x\n" % zlib.crc32(whole[:-LINE])


@pytest.mark.parametrize("note", ["", "a note" * 5000], ids=["untouched", "grown"])
def test_a_file_that_was_opened_for_writing_is_not_taken_for_damaged(yeecho, note):
    yeecho("run", pulse())
    shutil.copy(yeecho.folder / "result.h5", yeecho.folder / "edited.h5")
    with h5py.File(yeecho.folder / "edited.h5", "r+") as file:
        if note:
            file.attrs["note"] = note
    yeecho("analyze", "result.h5", "-o", "a.h5")
    yeecho("analyze", "edited.h5", "-o", "b.h5")
    assert_identical(yeecho.read("a.h5"), yeecho.read("b.h5"))
