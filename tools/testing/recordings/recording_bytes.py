# SPDX-License-Identifier: GPL-2.0
"""Takes little-endian recordings apart, and makes small ones, after perf.data-file-format.txt."""

import struct
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

STORED = Path(__file__).parent / "data"
MMAP, COMM, EXIT, SAMPLE, MMAP2, DEFERRED_CHAIN = 1, 3, 4, 9, 10, 22
ATTR, TRACING_DATA, BUILD_ID, FINISHED_ROUND, ID_INDEX, AUXTRACE = 64, 66, 67, 68, 69, 71
THREAD_MAP, CPU_MAP, STAT_CONFIG, STAT, STAT_ROUND, EVENT_UPDATE, FEATURE = 73, 74, 75, 76, 77, 78, 80
PIPE_HEADER = b"PERFILE2" + struct.pack("<Q", 16)
KERNEL_MODE, USER_MODE = 1, 2
CONTEXT_KERNEL, CONTEXT_USER, CONTEXT_DEFERRED = (2**64 - n for n in (128, 512, 640))


class Record(NamedTuple):
    offset: int
    type: int
    # With the data that follows some types.
    size: int


def is_pipe(data: bytes) -> bool:
    return 16 in (int.from_bytes(data[8:16], "little"), int.from_bytes(data[8:16], "big"))


def record_span(data: bytes) -> range:
    """The bytes that the records take."""
    if is_pipe(data):
        # A pipe of raw sample reads lists its capabilities first.
        return range(16 + (struct.unpack_from("<I", data, 16)[0] if data[:8] == b"PERFILE3" else 0), len(data))
    start, size = struct.unpack_from("<QQ", data, 40)
    return range(start, start + size)


def records(data: bytes, *types: int) -> list[Record]:
    span = record_span(data)
    offset, found = span.start, []
    while offset < span.stop:
        kind, _, size = struct.unpack_from("<IHH", data, offset)
        assert size >= 8, f"no record at {offset}"
        size += struct.unpack_from("<I", data, offset + 8)[0] if kind in (TRACING_DATA, AUXTRACE) else 0
        found.append(Record(offset, kind, size))
        offset += size
    return [record for record in found if not types or record.type in types]


def record(kind: int, body: bytes = b"", misc: int = 0) -> bytes:
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


class ChainPipe:
    """A pipe of one event, whose samples have IP, TID, TIME and CALLCHAIN, and with `reads` a counter's value.

    Each record is a nanosecond later than the one before.
    """

    ID = 7

    def __init__(self, reads: bool = False) -> None:
        sample_id_all, defer_callchain, defer_output = 1 << 18, 1 << 38, 1 << 39
        self.reads, self.time = reads, 0
        attr = struct.pack("<IIQQQQQ", 1, 128, 2, 1, 0x27 | 0x10 * reads, 4 * reads,
                           sample_id_all | defer_callchain | defer_output)
        self.data = bytearray(PIPE_HEADER + record(ATTR, attr.ljust(128, b"\0") + words(self.ID)))

    def stamp(self, tid: int) -> bytes:
        self.time += 1
        return struct.pack("<IIQ", tid, tid, self.time)

    def sample(self, tid: int, chain: Sequence[int], value: int = 0, mode: int = KERNEL_MODE, ip: int = 0x999) -> None:
        block = words(value, self.ID) if self.reads else b""
        self.data += record(SAMPLE, words(ip) + self.stamp(tid) + block + words(len(chain), *chain), mode)

    def chain(self, tid: int, cookie: int, *ips: int) -> None:
        self.data += record(DEFERRED_CHAIN, words(cookie, len(ips), *ips) + self.stamp(tid), USER_MODE)

    def exit(self, tid: int) -> None:
        self.data += record(EXIT, struct.pack("<4IQ", tid, 1, tid, 1, self.time) + self.stamp(tid))

    def name(self, tid: int, comm: str) -> None:
        """The thread calls exec."""
        self.data += record(COMM, struct.pack("<II16s", tid, tid, comm.encode()) + self.stamp(tid), 1 << 13)
