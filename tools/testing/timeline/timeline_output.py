# SPDX-License-Identifier: GPL-2.0
"""Running perf timeline, and reading its two formats."""

import json
import subprocess
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from support import ROOT, perf, program

SCHED = ROOT / "tools/testing/vpa-dtl/data/sched.data"
SVG = "{http://www.w3.org/2000/svg}"

Event = dict[str, Any]


class Trace:
    """Trace Event JSON. Each event gains its "track", and its "begin" and "end" in ns."""

    def __init__(self, text: str) -> None:
        self.document = json.loads(text, parse_float=Decimal)
        events = self.document["traceEvents"]
        names = {(event["pid"], event["tid"]): event["args"]["name"] for event in events if event["name"] == "thread_name"}
        self.events = [event for event in events if event["ph"] != "M"]
        for event in self.events:
            event["track"] = event["name"] if event["ph"] == "C" else names[event["pid"], event["tid"]]
            event["begin"] = int(event["ts"] * 1000)
            event["end"] = event["begin"] + int(event.get("dur", 0) * 1000)

    def of(self, category: str) -> list[Event]:
        return [event for event in self.events if event.get("cat") == category]

    def counters(self) -> dict[str, list[tuple[int, float]]]:
        """Each counter's times and values."""
        values = defaultdict(list)
        for event in self.events:
            if event["ph"] == "C":
                (value,) = event["args"].values()
                values[event["name"]].append((event["begin"], float(value)))
        return values

    def areas(self) -> dict[str, float]:
        """What each rate adds up to."""
        return {name: sum(rate * (end - begin) / 1e9 for (begin, rate), (end, _) in zip(steps, steps[1:]))
                for name, steps in self.counters().items()}


def trace(recording: Path | str, *words: str) -> Trace:
    return Trace(perf("timeline", "--json", "-i", recording, *words).out)


def rows(svg: str) -> list[str]:
    """The tooltips of a picture's rows."""
    return [row.findtext(SVG + "title", "") for row in ElementTree.fromstring(svg).findall(SVG + "g")]


def picture(recording: Path | str, *words: str) -> list[str]:
    return rows(perf("timeline", "-i", recording, *words).out)


def generate(*options: str) -> Path:
    """An invented recording, which tools/lib/perfx/timeline/tests/generate_main.cpp describes."""
    with open("invented.data", "wb") as out:
        subprocess.run([program("timeline", "generate"), *options], stdout=out, check=True)
    return Path("invented.data")
