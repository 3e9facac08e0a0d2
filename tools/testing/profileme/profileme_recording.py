# SPDX-License-Identifier: GPL-2.0
"""Made-up recordings with ProfileMe samples. The registers' bits are from the 21264's manual.

The library's tests/write_recording_main.cpp turns the description into a file.
"""

import struct
from dataclasses import dataclass

from support import program, run

HARDWARE, SOFTWARE, TRACEPOINT, RAW = 0, 1, 2, 4
PID = 4242

# The bits of I_STAT and PCTR_CTL, and I_STAT's trap types.
MIS, TRP, LSO = 1 << 40, 1 << 39, 1 << 38
KILLED_BM, PROFILEME, VAL, TAK = 1 << 26, 1 << 4, 2, 1
REPLAY, UNALIGNED, DTB_MISS = 0 << 34, 5 << 34, 6 << 34


@dataclass
class Event:
    name: str = "cpu/cycles,profileme/"
    type: int = RAW
    config: int = 0x101
    config1: int = 0
    precise: int = 0
    raw: bool = True
    # Whether its samples have weights and data sources.
    memory: bool = False
    chain: bool = False
    period: bool = True
    # In samples a second; 0 for a period of 1000.
    frequency: int = 0


def payload(pmpc: int, i_stat: int = 0, flags: int = VAL, counter: int = 0, sl1: int = 1, version: int = 1) -> bytes:
    """A sample's raw record."""
    return struct.pack("<IQQQ", version, pmpc, i_stat, flags | PROFILEME | sl1 << 2 | counter << 6)


class Recording:
    def __init__(self, *events: Event, arch: str = "alpha") -> None:
        self.events = events or (Event(),)
        self.arch = arch
        self.lines = bytearray()

    def add(self, kind: str, *words: str | int, pid: int = PID) -> "Recording":
        self.lines += f"{kind} {pid} {' '.join(map(str, words))}\n".encode()
        return self

    def process(self, path: str, start: int, length: int, pid: int = PID, comm: str = "prog") -> "Recording":
        return self.add("process", start, length, comm, path, pid=pid)

    def callers(self, *return_addresses: int) -> "Recording":
        """Gives the samples that follow this call chain."""
        return self.add("callers", len(return_addresses), *return_addresses)

    def sample(self, ip: int, raw: bytes, times: int = 1, event: int = 0, pid: int = PID, weight: int = 0,
               source: int = 0) -> None:
        """Adds samples with a period of 1000."""
        self.add("sample", event, ip, 1000, times, weight, source, "x" + raw.hex(), pid=pid)

    def profiled(self, pc: int, times: int = 1, event: int = 0, pid: int = PID, **status: int) -> None:
        self.sample(pc, payload(pc, **status), times, event, pid)

    def write(self, path: str, pipe: bool = False) -> range:
        """Returns the offsets in the file that the records take."""
        events = (f"{e.type} {e.config} {e.config1} {e.precise} {e.raw:d} {e.memory:d} {e.chain:d} {e.period:d} "
                  f"{e.frequency} {e.name}" for e in self.events)
        written = run(program("profileme", "write_recording"), path, "pipe" if pipe else "file", self.arch, *events,
                      stdin=bytes(self.lines))
        return range(*map(int, written.out.split()))
