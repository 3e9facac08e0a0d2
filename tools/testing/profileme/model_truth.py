# SPDX-License-Identifier: GPL-2.0
"""Records a command on the emulated Alpha, for comparing perf's report with the EV67 model's exact totals."""

import csv
import json
import re
import shlex
from collections import Counter
from pathlib import Path
from typing import Any

from support import lab, need, perf, run

Json = dict[str, Any]
Totals = Counter[str]
Truth = dict[int, Totals]

# A run of a tenth of a second needs a rate at which the kernel would throttle.
UNTHROTTLE = ("echo 1000000 >/proc/sys/kernel/perf_event_max_sample_rate; "
              "echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent")


def read_truth() -> Truth:
    with open("truth.csv") as lines:
        return {int(row.pop("pc"), 16): Counter({key: int(count) for key, count in row.items()})
                for row in csv.DictReader(lines)}


def is_user(pc: int) -> bool:
    """The model sets bit 0 of a PC in PALmode."""
    return pc < 1 << 42 and not pc & 1


class ModelRun:
    """One recording of one process, in the current folder. `section` is that of its report by instruction."""

    def __init__(self, command: list[str], rate: str = "", lab_options: str = "") -> None:
        """Without a `rate`, such as "-c 1000", perf and the kernel keep their defaults."""
        setup, options = (UNTHROTTLE + "; ", f"-m 4096 {rate}") if rate else ("", "")
        lab("alpha", "--cpus", 1, "--truth", "truth.csv", *lab_options.split(), "--", "sh", "-c",
            f"{setup}perf --buildid-dir symbols profileme record -q -o perf.data {options} -- {shlex.join(command)} >/dev/null")
        self.truth = read_truth()
        report = perf("--buildid-dir", "symbols", "profileme", "report", "-i", "perf.data", "--pc", "--json")
        self.section: Json
        (self.section,) = json.loads(report.out)["sections"]
        script = perf("--buildid-dir", "symbols", "script", "-i", "perf.data", "--show-mmap-events", "-F", "period,ip").out
        self.user_periods = [int(period) for period, ip in re.findall(r"^ *(\d+) +(\w+)$", script, re.MULTILINE)
                             if is_user(int(ip, 16))]
        # A program is linked between 4 and 8 GB. A library is linked at 0, and mapped far above.
        self.biases = {image: 0 if int(start, 16) >> 32 == 1 else int(start, 16) - int(offset, 16) for start, offset, image
                       in re.findall(r"MMAP2? .*\[(0x\w+)\(\w+\) @ (\w+).*\]: r.x. (\S+)", script)}
        self.folder = Path.cwd()

    def pc(self, row: Json, key: str = "address") -> int:
        """The PC under which the truth has the address of a row or a finding."""
        return int(row[key], 16) + int(self.biases.get(row["image"], 0) if row["mode"] == "user" else row["mode"] == "pal")

    def named_pcs(self, image: str) -> set[int]:
        """The PCs of a program or library that lie in a function of its symbol tables."""
        (elf,) = (self.folder / f"symbols{image}").glob("*/elf")
        symbols = run(need("alpha-tools")["ALPHA_CROSS"] + "readelf", "-sW", elf).out
        return {self.biases[image] + int(start, 16) + offset
                for start, size in re.findall(r": (\w+) +(\w+) FUNC", symbols) for offset in range(0, int(size, 0), 4)}
