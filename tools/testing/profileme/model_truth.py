# SPDX-License-Identifier: GPL-2.0
"""The EV67 model's truth file, and where in it an address of a report is."""

import csv
import re
from collections import Counter
from pathlib import Path

Totals = Counter[str]
Truth = dict[int, Totals]

USER_END = 1 << 42


def read_truth(path: Path) -> Truth:
    with path.open() as lines:
        return {int(row.pop("pc"), 16): Counter({key: int(count) for key, count in row.items()})
                for row in csv.DictReader(lines)}


def is_user(pc: int) -> bool:
    return pc < USER_END and not pc & 1


class Addresses:
    """Reads the output of perf script --show-mmap-events, for one process."""

    def __init__(self, path: Path) -> None:
        mapped = re.findall(r"MMAP2? .*\[(0x\w+)\(\w+\) @ (\w+).*\]: r.x. (\S+)", path.read_text())
        # A program is linked between 4 and 8 GB. A library is linked at 0, and mapped far above.
        self.biases = {image: 0 if int(start, 16) >> 32 == 1 else int(start, 16) - int(offset, 16)
                       for start, offset, image in mapped}

    def pc(self, address: str, image: str, mode: str) -> int:
        return int(address, 16) + (self.biases.get(image, 0) if mode == "user" else mode == "pal")
