# SPDX-License-Identifier: GPL-2.0
"""A pipe that stays open. Each test waits for output that is due, so a slow machine only makes it slower."""

import contextlib
import json
import os
import pty
import select
import signal
import struct
import subprocess
import termios
from pathlib import Path

import pytest

from dtl_recordings import (AUX, AUXTRACE, ROUND, generate, generated_truth, intervals, load, records, script, steal,
                            stolen_between, summary)
from support import need

pytestmark = pytest.mark.usefixtures("own_folder")

MS = 10**6
START = 100000 * 10**9
# Output that is due and has not come by then never will.
PATIENCE = 120


class Reader:
    """A perf that reads its standard input, which stays open."""

    def __init__(self, process, output):
        self.process, self.output, self.text = process, output, b""

    def feed(self, data):
        """Takes the output meanwhile, so that neither pipe fills."""
        view = memoryview(data)
        while view:
            readable, writable, _ = select.select([self.output], [self.process.stdin], [], PATIENCE)
            assert readable or writable, "perf has stopped reading"
            if readable:
                self.text += os.read(self.output, 1 << 20)
            if writable:
                view = view[self.process.stdin.write(view[:select.PIPE_BUF]):]

    def wait_for(self, wanted, count=1):
        while self.text.count(wanted) < count:
            assert select.select([self.output], [], [], PATIENCE)[0], f"no {wanted} after {self.text[-500:]}"
            more = os.read(self.output, 1 << 20)
            assert more, f"perf has ended without {wanted}"
            self.text += more

    def finish(self):
        self.text += self.process.communicate(timeout=PATIENCE)[0]
        assert self.process.returncode == 0
        return self.text.decode(errors="replace")


@contextlib.contextmanager
def reading(*words, terminal=None):
    with subprocess.Popen([need("perf")["PERF"], *words, "-i", "-"], stdin=subprocess.PIPE, bufsize=0,
                          stdout=terminal[1] if terminal else subprocess.PIPE, env=os.environ | {"TERM": "xterm"}) as process:
        try:
            yield Reader(process, terminal[0] if terminal else process.stdout.fileno())
        finally:
            process.kill()


def in_rounds(*options):
    """An invented pipe, cut after each round of 10 ms."""
    data = generate("pipe=1", "round=1", *options)
    ends = [record.offset + record.size for record in records(data, ROUND)]
    return [data[begin:end] for begin, end in zip([0, *ends], [*ends[:-1], len(data)])]


def without(piece, cpu):
    """A round from which one CPU's polls and entries are taken out."""
    data = struct.pack("<8xQ", 16) + piece
    kept = [each for each in records(data) if each.type not in (AUX, AUXTRACE)
            or struct.unpack_from("<I", data, each.offset + (40 if each.type == AUXTRACE else 48))[0] != cpu]
    return b"".join(data[each.offset:each.offset + each.size + each.payload] for each in kept)


def test_an_interval_is_printed_once_every_cpu_has_passed_it():
    rounds = in_rounds("per-poll=3", "entries=1200", "ring=4096")
    with reading("dtl", "summary", "-I", "100", "--json") as reader:
        for count in range(1, 10):
            reader.feed(b"".join(rounds[10 * count - 10:10 * count]))
            reader.wait_for(b"\n", count)
        reader.feed(b"".join(rounds[90:]))
        lines = [json.loads(line) for line in reader.finish().splitlines()]
    assert [line["total"]["steal_ticks"] for line in lines] == [
        stolen_between(generated_truth(), START + i * 100 * MS, START + (i + 1) * 100 * MS) for i in range(10)]


def test_a_silent_cpu_delays_an_interval_by_less_than_two():
    rounds = in_rounds("per-poll=3", "entries=1200")
    with reading("dtl", "summary", "-I", "100") as reader:
        reader.feed(b"".join(rounds[:5] + [without(piece, 2) for piece in rounds[5:50]]))
        reader.wait_for(b"100000.200000")


def test_stolen_time_that_comes_late_is_counted_and_marked():
    rounds = in_rounds("per-poll=3", "entries=1200")
    held_back = [bytes(piece[len(without(piece, 3)) - 8:-8]) for piece in rounds[5:50]]
    with reading("dtl", "summary", "-I", "100", "--json") as reader:
        reader.feed(b"".join(rounds[:5] + [without(piece, 3) for piece in rounds[5:50]]))
        reader.wait_for(b"\n", 3)
        reader.feed(b"".join(held_back + rounds[50:]))
        lines = [json.loads(line) for line in reader.finish().splitlines()]
    rows = [row for row in generated_truth() if row["cpu"] == 3]
    assert sum(line["cpus"][3]["steal_ticks"] for line in lines) == sum(map(steal, rows))
    assert [line["total"]["late_steal_ticks"] for line in lines] == [
        0, 0, 0, stolen_between(rows, START + 50 * MS, START + 300 * MS), 0, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("options", ["switches=1", "switches=0", "switches=1 polls=0 big-endian=0"])
def test_perf_script_prints_entries_as_they_come(options):
    rounds = in_rounds("per-poll=3", "entries=1200", "ring=4096", *options.split())
    with reading("script", "--ns", "-F", "tid,cpu,time,synth") as reader:
        for count in range(10, 100, 10):
            reader.feed(b"".join(rounds[count - 10:count]))
            # perf holds two rounds back, to put them in order.
            reader.wait_for(b"\n", 12 * (count - 2))
        reader.feed(b"".join(rounds[90:]))
        out = reader.finish()
    assert out == script(b"".join(rounds), "-F", "tid,cpu,time,synth").out and out.count("\n") == 1200


@pytest.mark.parametrize("options",
                         ["ring=4096 round=3 per-poll=9", "ring=65536 round=0 switches=1", "per-poll=84 ring=16384 round=0"])
def test_a_long_pipe_gives_what_its_file_gives(options):
    data = generate("pipe=1", "entries=100000", *options.split())
    assert summary(data, piped=True) == summary(data)
    assert [line["total"]["steal_ticks"] for line in intervals(data, 500, piped=True)] == [
        line["total"]["steal_ticks"] for line in intervals(data, 500)]


@pytest.mark.parametrize("change", [-4800, 48, 1 << 20, 3 << 40])
def test_a_chunk_with_a_wrong_offset_spares_the_later_ones(change):
    data = bytearray(generate("pipe=1", "round=1", "entries=40000", "ring=4194304"))
    at = records(data, AUXTRACE)[41].offset + 16
    struct.pack_into("<Q", data, at, struct.unpack_from("<Q", data, at)[0] + change)
    # The chunk is of the eleventh round, and reaches at most into the twelfth.
    later = summary(data, "--time", "100000.12,", piped=True)
    assert later["total"]["dispatches"] == sum(row["time_ns"] >= START + 120 * MS for row in generated_truth())


def test_the_copy_of_a_pipe_does_not_grow():
    Path("probe").write_bytes(b"x" * 65536)
    if subprocess.run(["fallocate", "--punch-hole", "--length", "65536", "probe"], capture_output=True).returncode:
        pytest.skip("this filesystem has no holes")
    rounds = in_rounds("entries=400000")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", str(Path.cwd()))
        with reading("dtl", "summary", "-I", "1000") as reader:
            reader.feed(b"".join(rounds))
            reader.wait_for(b"100023.000000")
            files = Path(f"/proc/{reader.process.pid}/fd").iterdir()
            copy, = {(each.stat().st_size, each.stat().st_blocks * 512) for each in files if "perf-spool" in os.readlink(each)}
    # 2 MiB are kept before any is given back, and the pipe is read in pieces of 256 KiB.
    assert copy[0] > 19e6 and copy[1] < 4 << 20


def test_a_count_ends_the_reader_of_an_open_pipe():
    with reading("dtl", "export", "-I", "100", "-n", "2") as reader:
        reader.feed(b"".join(in_rounds("per-poll=1", "entries=400")[:22]))
        reader.wait_for(b'perf_dtl_dispatches_total{cpu="3"} 20\n')
        assert reader.process.wait(PATIENCE) == 0


def test_top_gives_the_terminal_back():
    terminal = pty.openpty()
    termios.tcsetwinsize(terminal[1], (24, 80))
    with reading("dtl", "top", "-I", "100", terminal=terminal) as reader:
        reader.feed(b"".join(in_rounds("per-poll=1", "entries=400")[:22]))
        reader.wait_for(b"100000.100000 +100 ms")
        assert b"\x1b[?1049h" in reader.text and b"STOLEN%" in reader.text
        reader.process.send_signal(signal.SIGINT)
        reader.wait_for(b"\x1b[?1049l")
        assert reader.process.wait(PATIENCE) == 0
    for end in terminal:
        os.close(end)


def test_perf_inject_passes_tracepoints_on_as_they_come():
    data = load("pipe")
    with reading("inject", "-o", "-") as reader:
        reader.feed(data)
        last = records(data, AUXTRACE)[-1]
        reader.wait_for(bytes(data[last.offset:]))
        reader.finish()
    assert script(reader.text, piped=True).out.count(" sched:") == 185
