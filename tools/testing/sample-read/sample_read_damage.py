# SPDX-License-Identifier: GPL-2.0
"""Edits a copy of one of the stored recordings."""

import struct
from pathlib import Path

LOST, EXIT, FORK, READ, SAMPLE, ATTR, ID_INDEX, THREAD_MAP = 2, 4, 7, 8, 9, 64, 69, 73
# The offset of a sample's read block, behind the header, ip, tid, time and id. Its three entries have 24 bytes each.
NR = 40
# The offset of read_format in an attribute.
READ_FORMAT = 32


class Recording:
    """Each method that spoils the file returns the offset that perf should report."""

    def __init__(self, path: Path) -> None:
        self.data = bytearray(path.read_bytes())
        self.is_pipe = self.word(8) == 16
        self.start, self.end = (16, len(self.data)) if self.is_pipe else (self.word(40), self.word(40) + self.word(48))

    def word(self, offset: int) -> int:
        return int.from_bytes(self.data[offset:offset + 8], "little")

    def set_word(self, offset: int, value: int) -> None:
        struct.pack_into("<Q", self.data, offset, value)

    def records(self, *types: int) -> list[tuple[int, int]]:
        """The offsets and sizes of the records of these types."""
        offset, found = self.start, []
        while offset < self.end:
            kind, _, size = struct.unpack_from("<IHH", self.data, offset)
            if kind in types:
                found.append((offset, size))
            offset += size
        assert found
        return found

    def save(self) -> Path:
        path = Path("edited.data")
        path.write_bytes(self.data)
        return path

    def change(self, kind: int, position: int, value: int) -> int:
        offset, _ = self.records(kind)[3]
        self.set_word(offset + position, value)
        return offset

    def set_unknown_format_bit(self) -> None:
        offset = (self.records(ATTR)[0][0] + 8 if self.is_pipe else self.word(24)) + READ_FORMAT
        self.set_word(offset, self.word(offset) | 1 << 5)

    def truncate(self) -> int:
        offset, size = self.records(SAMPLE)[50]
        del self.data[offset + size - 16:]
        return offset if self.is_pipe else len(self.data)

    def lose_task_records(self) -> None:
        """Replaces each FORK and EXIT by a LOST record for one."""
        for offset, _ in self.records(FORK, EXIT):
            struct.pack_into("<I", self.data, offset, LOST)
            self.set_word(offset + 16, 1)

    def move_targets_to_the_end(self) -> None:
        """Orders the records as --tail-synthesize does."""
        data, end = self.data, self.end
        for offset, size in reversed(self.records(ID_INDEX, THREAD_MAP)):
            data[offset:end] = data[offset + size:end] + data[offset:offset + size]
            end -= size
