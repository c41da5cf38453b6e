"""Checks the CRC-32 at the end of a file, which io/hdf5/file_checksum.hpp describes."""

import zlib
from mmap import mmap

_MARK = b"\nyeecho crc32 "
_LINE_SIZE = len(_MARK) + 9


def is_damaged(file: mmap) -> bool:
    """Whether the file has a checksum that does not fit it."""
    contents = len(file)
    if file[:4] == b"\x89HDF":
        place = 40 if file[8:9] == b"\0" else 28
        contents = int.from_bytes(file[place : place + 8], "little")
    if contents >= len(file):
        return file[-_LINE_SIZE:].startswith(_MARK)
    with memoryview(file) as view:
        line = _MARK + b"%08x\n" % zlib.crc32(view[:contents])
    return file[contents : contents + _LINE_SIZE] != line
