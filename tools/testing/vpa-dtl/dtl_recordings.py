# SPDX-License-Identifier: GPL-2.0
"""Running perf, reading its output and the ground truth, and taking recordings apart."""
import collections
import csv
import functools
import gzip
import json
import os
import pathlib
import re
import struct
import subprocess

RECORDINGS = pathlib.Path(os.environ["RECORDINGS"])
KALLSYMS = ("--kallsyms", str(RECORDINGS / "kallsyms.txt"))
NAMES = ("basic", "basic.attr144", "sched", "pipe", "pipe.attr144", "wrap")
FIELDS = ("time_ns cpu dispatch_reason preempt_reason processor_id enqueue_to_dispatch ready_to_enqueue "
          "waiting_to_ready timebase fault_addr srr0 srr1").split()
AUX, AUXTRACE, FEATURE = 11, 71, 80
LINE = re.compile(
    r" *(?P<comm>\S+) +(?P<tid>-?\d+) \[0*(?P<cpu>\d+)\] +(?P<time_ns>\d+\.\d{9}): +vpa-dtl: "
    r"timebase: (?P<timebase>\d+) dispatch_reason:(?P<dispatch>\S+), preempt_reason:(?P<preempt>\S+), "
    r"enqueue_to_dispatch_time:(?P<enqueue_to_dispatch>\d+), ready_to_enqueue_time:(?P<ready_to_enqueue>\d+), "
    r"waiting_to_ready_time:(?P<waiting_to_ready>\d+), processor_id: (?P<processor_id>\d+), "
    r"fault_addr:(?P<fault_addr>\w+), srr0:(?P<srr0>\w+), srr1:(?P<srr1>\w+), "
    r"reason_codes:(?P<dispatch_reason>\d+)/(?P<preempt_reason>\d+) +(?P<place>.*)")

Record = collections.namedtuple("Record", "offset type size payload")


def load(name):
    return bytearray((RECORDINGS / f"{name}.data").read_bytes())


def save(data, name="case.data"):
    pathlib.Path(name).write_bytes(data)
    return name


def perf(*words, data=None, piped=False, ok=True, **options):
    """With `data`, reads it from a file or through a pipe. Never accepts a crash or a hang."""
    if data is not None:
        words += ("-i", "-" if piped else save(data))
    feed = {"input": bytes(data)} if piped else {"stdin": subprocess.DEVNULL}
    result = subprocess.run([os.environ["PERF"], *words], capture_output=True, timeout=120, **feed, **options)
    result.out, result.err = result.stdout.decode(errors="replace"), result.stderr.decode(errors="replace")
    assert result.returncode >= 0 and ok in (None, result.returncode == 0), (words, result.returncode, result.err)
    return result


def numbers(row):
    return {**row, **{key: int(row[key], 0) for key in FIELDS[1:] + ["tid"]}, "time_ns": int(row["time_ns"].replace(".", ""))}


def script(data, *words, **options):
    """The result, with the entries that perf script printed as `rows`."""
    result = perf("script", "--ns", *KALLSYMS, *words, data=data, **options)
    result.rows = [numbers(LINE.fullmatch(line).groupdict()) for line in result.out.splitlines() if "vpa-dtl:" in line]
    return result


def summary(data, *words, **options):
    return json.loads(perf("dtl", "summary", "--json", *KALLSYMS, *words, data=data, **options).out)


@functools.cache
def truth(name, fate="recorded"):
    with gzip.open(RECORDINGS / f"{name.split('.')[0]}.truth.csv.gz", "rt") as rows:
        return tuple(numbers(row) for row in csv.DictReader(rows) if row["fate"] == fate)


def fields(rows):
    return [tuple(row[key] for key in FIELDS) for row in rows]


def assert_same(rows, expected):
    got, wanted = fields(rows), fields(expected)
    assert got == wanted, (len(got), len(wanted), sorted(set(got) ^ set(wanted))[:3])


def generate(*options, with_rows=True):
    """An invented recording, and its rows in time order."""
    with open("invented.data", "wb") as out:
        subprocess.run([os.environ["GENERATE"], "truth=invented.csv", *options], stdout=out, check=True)
    with open("invented.csv") as lines:
        rows = sorted(map(numbers, csv.DictReader(lines if with_rows else [])), key=lambda row: (row["timebase"], row["cpu"]))
    return bytearray(pathlib.Path("invented.data").read_bytes()), rows


def records(data, kind=None):
    is_pipe = struct.unpack_from("<Q", data, 8)[0] == 16
    offset, size = (16, len(data) - 16) if is_pipe else struct.unpack_from("<QQ", data, 40)
    end, found = offset + size, []
    while offset < end:
        type_, _, size = struct.unpack_from("<IHH", data, offset)
        assert size >= 8, f"no record at {offset}"
        payload = struct.unpack_from("<I", data, offset + 8)[0] if type_ in (66, AUXTRACE) else 0
        found.append(Record(offset, type_, size, payload))
        offset += size + payload
    return [record for record in found if kind in (None, record.type)]


def position(data, row):
    """Where a row's entry is in the file."""
    keys = FIELDS[2:]
    return data.index(struct.pack(">BBHIIIQQQQ", *(row[key] for key in keys)))


def attributes(data):
    """The offsets of a file's event attributes."""
    each, offset, size = struct.unpack_from("<QQQ", data, 16)
    return range(offset, offset + size, each)
