# SPDX-License-Identifier: GPL-2.0
"""truth.py TRUTH.csv: checks 'perf script --ns -F tid,time,period,event' on standard input."""
import collections
import csv
import sys

with open(sys.argv[1]) as file:
    rows = list(csv.DictReader(file))
totals = collections.Counter()
for line in sys.stdin:
    tid, time, period, event = line.split()
    time = int(time.rstrip(":").replace(".", ""))
    event = event.split("/")[0].split(":")[0]
    matches = [
        index
        for index, row in enumerate(rows)
        if (row["tid"], row["event"]) == (tid, event)
        and int(row["first_sample_ns"]) <= time <= int(row["last_sample_ns"])
    ]
    if len(matches) != 1:
        sys.exit(f"in no thread's life: {line}")
    totals[matches[0]] += int(period)

wrong = [
    f"life {row['life']}, tid {row['tid']}, {row['event']}: {totals[index]}, not {row['expected_total']}"
    for index, row in enumerate(rows)
    if totals[index] != int(row["expected_total"])
]
sys.exit("\n".join(wrong) or None)
