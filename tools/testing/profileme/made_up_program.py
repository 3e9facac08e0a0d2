# SPDX-License-Identifier: GPL-2.0
"""Made-up recordings of data/code.S, whose every sample is known."""

import os
from pathlib import Path
from typing import Any

import support
from profileme_recording import DTB_MISS, KILLED_BM, MIS, TAK, TRP, VAL, Event, Recording, payload
from support import need, run
from support.commands import Result

SOURCE = Path(__file__).parent / "data/code.S"
BASE = 0x120000000
# The addresses of the instructions of code.S.
LOAD, CMOV, BRANCH, UNOP, BSR, JSR, FBLT, JMP, BR, ADD, RET = range(BASE + 0x1000, BASE + 0x1000 + 44, 4)
PAL_DTB_MISS = 0x8301


def binutil(name: str) -> str:
    return need("alpha-tools")["ALPHA_CROSS"] + name


def build_program() -> None:
    """Makes "prog" in the current folder."""
    run(binutil("gcc"), "-g", "-nostdlib", "-static", f"-Wl,--no-relax,-Ttext={LOAD:x}", "-o", "prog", SOURCE)
    run(binutil("objdump"), "-h", "prog").says(rf"\.text +\w+ +0*{LOAD:x} +\w+ +0*{LOAD - BASE:x} ")


def new(*events: Event, arch: str = "alpha") -> Recording:
    return Recording(*events, arch=arch).process(os.path.abspath("prog"), BASE, 0x2000)


def perf(recording: Recording, *words: str, pipe: bool = False, **how: Any) -> Result:
    recording.write("perf.data", pipe)
    return support.perf(*words, "-i", "-" if pipe else "perf.data", stdin=Path("perf.data").read_bytes() if pipe else None, **how)


def busy(*events: Event) -> Recording:
    recording = new(*events)
    recording.profiled(LOAD, 100, counter=20)
    recording.profiled(LOAD, 50, i_stat=TRP | DTB_MISS, flags=0, counter=8)
    recording.profiled(BRANCH, 60, flags=VAL | TAK, counter=1)
    recording.profiled(BRANCH, 20, counter=1)
    recording.profiled(BRANCH, 20, i_stat=TRP | MIS, flags=TAK, counter=1)
    recording.profiled(BRANCH, 60, flags=KILLED_BM)
    recording.profiled(BRANCH, 40, flags=0)
    recording.profiled(ADD, 300, counter=1)
    recording.sample(LOAD, payload(PAL_DTB_MISS, counter=4), 50)
    return recording
