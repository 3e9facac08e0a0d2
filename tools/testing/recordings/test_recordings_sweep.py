# SPDX-License-Identifier: GPL-2.0
"""Every reading command on every kind of recording, whole and cut short, under AddressSanitizer.

SEED=N chooses other cuts. CHANGED=N also gives each command N copies of each recording with changed bytes.
The inputs that fail stay in the test's folder.
"""

import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from recording_bytes import is_pipe, record_span, records
from recording_kinds import KINDS, TESTING
from support import need

SEED, CHANGED = os.environ.get("SEED", "1"), int(os.environ.get("CHANGED", "0"))
# Each is followed by its input. SYMBOLS stands for a short list of the kernel's, as this machine's takes a second to load.
COMMANDS = [
    "report --stdio --header SYMBOLS -i",
    "report --stdio --group -T SYMBOLS -i",
    "report -D SYMBOLS -i",
    "script SYMBOLS -i",
    "annotate --stdio SYMBOLS -i",
    "diff SYMBOLS whole.data",
    "inject -b SYMBOLS -o out.data -i",
    "inject --itrace -o - -i",
    "data convert --force --to-json out.json -i",
    "evlist -v -i",
    "mem report --stdio SYMBOLS -i",
    "buildid-list -i",
    "stat report -i",
    "trace -i",
    "lock contention SYMBOLS -i",
    "profileme report SYMBOLS -i",
    "profileme report --data SYMBOLS -i",
    "profileme diff SYMBOLS whole.data",
    "dtl summary SYMBOLS -i",
    "dtl timeline SYMBOLS -i",
    "timeline SYMBOLS -o out.svg -i",
    "timeline SYMBOLS -o out.json -i",
    "inject --by-time -o out.data -i",
]
# These read to the end of any recording.
READ_ALL = {"report", "script", "inject", "data"}
SANITIZER_STATUS, TIME_LIMIT = 99, 60
OPTIONS = f"exitcode={SANITIZER_STATUS}:detect_leaks=0:allow_user_segv_handler=0:handle_abort=1:malloc_context_size=4:" \
    "allocator_may_return_null=1:max_allocation_size_mb=1024:hard_rss_limit_mb=2048"


def run_command(command, path):
    """Returns the exit status and the errors. A command that hangs has the status None."""
    words = command.replace("SYMBOLS", f"--kallsyms={TESTING}/vpa-dtl/data/kallsyms.txt").split()
    try:
        done = subprocess.run([need("asan-perf")["ASAN_PERF"], *words, path], stdin=subprocess.DEVNULL,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, timeout=TIME_LIMIT,
                              env=os.environ | {"ASAN_OPTIONS": OPTIONS, "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}"})
    except subprocess.TimeoutExpired:
        return None, ""
    return done.returncode, done.stderr.decode(errors="replace")


def fault_of(status, errors):
    if status is None:
        return "hangs"
    if status < 0 or status == SANITIZER_STATUS:
        report = re.findall(r"^(?:.*(?:ERROR: Address|runtime error).*| +#[0-5] .*)", errors, re.MULTILINE)
        return "\n".join([f"crashes with status {status}", *report[:7]])
    return "fails without a message" if status != 0 and not errors.strip() else None


def parts_of(data):
    """The header, the events, the records and the features, each as likely as the others whatever its size."""
    if data[:8] == b"2ELIFREP":
        return [range(1, 104), range(104, len(data))]
    span = record_span(data)
    parts = [range(1, 16), span] if is_pipe(data) else [range(1, 104), range(104, span.start), span, range(span.stop, len(data))]
    # The first bytes of a record have its size and its counts.
    starts = [range(record.offset, record.offset + min(record.size, 48)) for record in records(data)]
    return [part for part in parts if part] + [[offset for start in starts for offset in start]] * bool(starts)


def cut(data, chooser):
    """A pipe that ends between two records is a whole one, so that is avoided."""
    end = chooser.choice(chooser.choice(parts_of(data)))
    return data[:end + (is_pipe(data) and end in (record.offset for record in records(data)))]


def changed(data, chooser):
    spoiled = bytearray(data)
    part = chooser.choice(parts_of(data))
    for offset in chooser.choices(part, k=1 + len(part) // 500 % 16):
        spoiled[offset] = chooser.choice([0, 0xff, chooser.randrange(256), data[offset] ^ 1 << chooser.randrange(8)])
    return spoiled


def spoiled_copy(name, spoil, chooser):
    """Of a directory, one file is spoiled."""
    whole = Path("whole.data")
    if not whole.is_dir():
        Path(name).write_bytes(spoil(whole.read_bytes(), chooser))
        return name
    shutil.copytree(whole, name)
    file = chooser.choice(sorted(file for file in Path(name).iterdir() if file.stat().st_size))
    data = file.read_bytes()
    file.write_bytes(spoil(data, chooser) if file.name == "data" else data[:chooser.randrange(len(data)) | 1])
    return name


def test_the_sanitizer_is_in_use():
    errors = subprocess.run([need("asan-perf")["ASAN_PERF"], "--version"], env={"ASAN_OPTIONS": "help=1"},
                            capture_output=True, text=True).stderr
    assert "AddressSanitizer" in errors


@pytest.mark.parametrize("kind", KINDS)
def test_no_command_crashes_hangs_or_fails_silently(kind, folder, monkeypatch):
    (folder / kind).mkdir()
    monkeypatch.chdir(folder / kind)
    KINDS[kind](Path("whole.data"))
    faults, succeeded = [], set()
    for number, command in enumerate(COMMANDS):
        chooser = random.Random(f"{SEED} {kind} {command}")
        inputs = ["whole.data", spoiled_copy(f"cut-{number}.data", cut, chooser)]
        inputs += [spoiled_copy(f"changed-{number}-{copy}.data", changed, chooser) for copy in range(CHANGED)]
        for name in inputs:
            status, errors = run_command(command, name)
            if fault := fault_of(status, errors):
                faults.append(f"perf {command} {folder / kind / name} {fault}")
            elif name.startswith("cut") and command.split()[0] in READ_ALL and not errors.strip():
                faults.append(f"perf {command} {folder / kind / name} does not notice the cut")
            if status == 0 and name == "whole.data":
                succeeded.add(command.split()[0])
    assert not faults, "\n".join(faults)
    # Otherwise refusing everything would pass.
    assert succeeded >= ({"evlist"} if kind == "unfinished" else {"evlist", "script"})
