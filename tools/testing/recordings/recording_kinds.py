# SPDX-License-Identifier: GPL-2.0
"""One small recording of each kind that we make or read."""

import functools
import os
import shutil
import struct
from collections.abc import Callable
from pathlib import Path

from nvme_support import FakeDrives
from recording_bytes import STORED, record_span
from support import ROOT, perf, program, require_event, run

TESTING = ROOT / "tools/testing"
GROUP = "{page-faults,minor-faults}:Su"


@functools.cache
def workload(folder: Path) -> Path:
    run("gcc", "-O0", "-pthread", "-o", folder / "faults", STORED / "faults.c")
    return folder / "faults"


def faults(threads: int, pages: int) -> list[str]:
    """A command whose threads each take that many faults in touch(), which work() calls."""
    return [str(workload(Path(os.environ["HOME"]))), str(threads), str(pages)]


def recorded(command: str, needs: str = "page-faults:u") -> Callable[[Path], None]:
    def make(path: Path) -> None:
        require_event(needs)
        piped = "-o -" in command
        result = perf(*command.split(), *([] if piped else ["-o", str(path)]), "--", *faults(2, 20))
        if piped:
            path.write_bytes(result.stdout)
    return make


def sampled(options: str, event: str = "page-faults:u") -> Callable[[Path], None]:
    return recorded(f"record -N --no-bpf-event -c 7 -e {event} {options}")


def stored(name: str | Path) -> Callable[[Path], None]:
    def make(path: Path) -> None:
        shutil.copyfile(TESTING / name, path)
    return make


def unfinished(path: Path) -> None:
    """What a recorder leaves when it is killed: no size of the records, and no features."""
    sampled("")(path)
    data = bytearray(path.read_bytes())
    del data[record_span(data).stop:]
    struct.pack_into("<Q", data, 48, 0)
    path.write_bytes(data)


def big_endian(path: Path) -> None:
    path.write_bytes(run(program("vpa-dtl", "generate"), "entries=60", "big-endian=1", "switches=1").stdout)


def drive_readings(path: Path) -> None:
    require_event()
    FakeDrives("2.48.16+=1").perf(f"record -N --no-bpf-event -o {path} -c 7 -e page-faults:u "
                                  "-e nvme0/smart_data_units_written/,nvme0/smart_temperature/", *faults(2, 20))


KINDS = {
    "call-chains": sampled("-g -d --sample-cpu -W"),
    "pipe": sampled("-o -"),
    "stack-dumps": sampled("--call-graph dwarf,256"),
    "compressed": sampled("-z"),
    "directory": sampled("--threads"),
    "unfinished": unfinished,
    "tracepoints-pipe": recorded("record -N --no-bpf-event -e raw_syscalls:sys_exit -o -", needs="raw_syscalls:sys_exit"),
    "system-calls": recorded("trace record -N --no-bpf-event", needs="raw_syscalls:sys_exit"),
    "reads": sampled("-s", GROUP),
    "reads-raw-pipe": sampled("--read-values=raw -o -", GROUP),
    "reads-released-raw": stored("sample-read/data/released-raw.data"),
    "reads-of-6.1": stored("sample-read/data/tid-reuse.data"),
    "counts-pipe": recorded("stat record -e page-faults:u -o -"),
    "nvme-counts": stored("nvme/data/released-stat.data"),
    "nvme-readings": drive_readings,
    "profileme": stored("profileme/data/released-profileme.data"),
    "dtl": stored("vpa-dtl/data/basic.attr144.data"),
    "dtl-pipe": stored("vpa-dtl/data/pipe.data"),
    "dtl-big-endian": big_endian,
    "7.3-compressed": stored(STORED / "7.3-compressed.data"),
    "7.3-deferred-reads": stored(STORED / "7.3-deferred-reads.data"),
    "7.3-lock": stored(STORED / "7.3-lock.data"),
}
