# SPDX-License-Identifier: GPL-2.0
"""Running perf on a dispatch trace, reading its output and the ground truth, and taking recordings apart."""

import csv
import functools
import gzip
import json
import re
import struct
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import support

RECORDINGS = Path(__file__).parent / "data"
KALLSYMS = ("--kallsyms", str(RECORDINGS / "kallsyms.txt"))
NAMES = ("basic", "basic.attr144", "sched", "pipe", "pipe.attr144", "wrap")
FIELDS = ("time_ns cpu dispatch_reason preempt_reason processor_id enqueue_to_dispatch ready_to_enqueue "
          "waiting_to_ready timebase fault_addr srr0 srr1").split()
ENTRY = struct.Struct(">BBHIIIQQQQ")
AUX, ATTR, TRACING_DATA, ROUND, AUXTRACE_INFO, AUXTRACE, FEATURE, COMPRESSED2 = 11, 64, 66, 68, 70, 71, 80, 83
H_CEDE, MSR_PR = 2, 0x4000
LINE = re.compile(
    r" *(?P<comm>\S+) +(?P<tid>-?\d+) \[0*(?P<cpu>\d+)\] +(?P<time_ns>\d+\.\d{9}): +vpa-dtl: "
    r"timebase: (?P<timebase>\d+) dispatch_reason:(?P<dispatch>\S+), preempt_reason:(?P<preempt>\S+), "
    r"enqueue_to_dispatch_time:(?P<enqueue_to_dispatch>\d+), ready_to_enqueue_time:(?P<ready_to_enqueue>\d+), "
    r"waiting_to_ready_time:(?P<waiting_to_ready>\d+), processor_id: (?P<processor_id>\d+), "
    r"fault_addr:(?P<fault_addr>\w+), srr0:(?P<srr0>\w+), srr1:(?P<srr1>\w+), "
    r"reason_codes:(?P<dispatch_reason>\d+)/(?P<preempt_reason>\d+) +(?P<place>.*)")

# One entry, from the ground truth or from perf script.
Row = dict[str, Any]


class Record(NamedTuple):
    offset: int
    type: int
    size: int
    payload: int


def load(name: str) -> bytearray:
    return bytearray((RECORDINGS / f"{name}.data").read_bytes())


def perf(*words: str, data: bytes | None = None, piped: bool = False, **options: Any) -> support.Result:
    """With `data`, perf reads it from the file case.data or through a pipe."""
    if data is None:
        return support.perf(*words, **options)
    if piped:
        return support.perf(*words, "-i", "-", stdin=bytes(data), **options)
    Path("case.data").write_bytes(data)
    return support.perf(*words, "-i", "case.data", **options)


def refusal(*words: str, **options: Any) -> str:
    """The errors of a perf that must fail."""
    return perf(*words, check=False, **options).refused(".").err


def script(data: bytes, *words: str, **options: Any) -> support.Result:
    return perf("script", "--ns", *KALLSYMS, *words, data=data, **options)


def summary(data: bytes, *words: str, **options: Any) -> Any:
    return json.loads(perf("dtl", "summary", "--json", *KALLSYMS, *words, data=data, **options).out)


def intervals(data: bytes, milliseconds: int, *words: str, **options: Any) -> list[Any]:
    result = perf("dtl", "summary", "--json", "-I", str(milliseconds), *words, data=data, **options)
    return [json.loads(line) for line in result.out.splitlines()]


def steal(row: Row) -> int:
    return int(row["enqueue_to_dispatch"] + row["ready_to_enqueue"])


def stolen_between(rows: Iterable[Row], start_ns: int, end_ns: int) -> int:
    """The stolen ticks between two times, which must be whole ticks: multiples of 125 ns."""
    assert start_ns % 125 == end_ns % 125 == 0
    total = 0
    for row in rows:
        # A row's time is its tick's, rounded down.
        tick = -(-row["time_ns"] * 512 // 1000)
        total += max(0, min(tick, end_ns * 512 // 1000) - max(tick - steal(row), start_ns * 512 // 1000))
    return total


def inject(data: bytes, output: str, *words: str, **options: Any) -> bytes:
    """What perf inject writes to a file, or to "-"."""
    result = perf("inject", *words, "-o", output, data=data, **options)
    return result.stdout if output == "-" else Path(output).read_bytes()


def with_numbers(row: dict[str, str]) -> Row:
    return {**row, **{key: int(row[key], 0) for key in FIELDS[1:] + ["tid"]}, "time_ns": int(row["time_ns"].replace(".", ""))}


def entries(result: support.Result) -> list[Row]:
    """The entries that perf script printed."""
    rows = [with_numbers(match.groupdict()) for match in map(LINE.fullmatch, result.out.splitlines()) if match]
    assert len(rows) == result.out.count("vpa-dtl:"), f"an entry is malformed: {result}"
    return rows


@functools.cache
def truth(name: str, fate: str = "recorded") -> tuple[Row, ...]:
    with gzip.open(RECORDINGS / f"{name.split('.')[0]}.truth.csv.gz", "rt") as rows:
        return tuple(with_numbers(row) for row in csv.DictReader(rows) if row["fate"] == fate)


def in_time_order(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (row["timebase"], row["cpu"]))


def assert_same(rows: Iterable[Row], expected: Iterable[Row]) -> None:
    got, wanted = ([tuple(row[key] for key in FIELDS) for row in each] for each in (rows, expected))
    assert got == wanted, (len(got), len(wanted), sorted(set(got) ^ set(wanted))[:3])


def generate(*options: str) -> bytes:
    """An invented recording. Its ground truth is left in invented.csv."""
    with open("invented.data", "wb") as out:
        subprocess.run([support.program("vpa-dtl", "generate"), "truth=invented.csv", *options], stdout=out, check=True)
    return Path("invented.data").read_bytes()


def generated_truth() -> list[Row]:
    with open("invented.csv") as lines:
        return in_time_order(map(with_numbers, csv.DictReader(lines)))


def records(data: bytes, kind: int | None = None) -> list[Record]:
    is_pipe = struct.unpack_from("<Q", data, 8)[0] == 16
    offset, size = (16, len(data) - 16) if is_pipe else struct.unpack_from("<QQ", data, 40)
    end, found = offset + size, []
    while offset < end:
        type_, _, size = struct.unpack_from("<IHH", data, offset)
        assert size >= 8, f"no record at {offset}"
        payload = struct.unpack_from("<I", data, offset + 8)[0] if type_ in (TRACING_DATA, AUXTRACE) else 0
        found.append(Record(offset, type_, size, payload))
        offset += size + payload
    return [record for record in found if kind in (None, record.type)]


def position(data: bytes, row: Row) -> int:
    """Where a row's entry is in the file."""
    return data.index(ENTRY.pack(*(row[key] for key in FIELDS[2:])))


def attributes(data: bytes) -> range:
    """The offsets of a file's event attributes."""
    each, offset, size = struct.unpack_from("<QQQ", data, 16)
    return range(offset, offset + size, each)
