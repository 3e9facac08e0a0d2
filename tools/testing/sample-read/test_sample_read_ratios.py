# SPDX-License-Identifier: GPL-2.0
"""Using a group's counts: perf script's metrics, perf report's ratios, and the flame graph scripts."""

import csv
import json
import re
import shutil
import struct
from collections import Counter
from pathlib import Path

import pytest

from sample_read_checks import HERE, event_name
from sample_read_damage import Recording
from support import perf, require_event

FILE = "threads-migrate.data"
HARDWARE, CYCLES, INSTRUCTIONS, BRANCHES = 0, 0, 1, 4


@pytest.fixture(scope="module", autouse=True)
def copies(folder):
    shutil.copytree(HERE / "data", folder, dirs_exist_ok=True)


def truth(event):
    """The event's total for each thread id."""
    rows = csv.DictReader(Path("threads-migrate.truth.csv").read_text().splitlines())
    return {int(row["tid"]): int(row["expected_total"]) for row in rows if row["event"] == event}


def samples_with_metrics(file):
    """The periods by event and the lines of metrics, for each sample."""
    samples = {}
    for line in perf("script", "--ns", "-F", "tid,time,period,event,metric", "-i", file).out.splitlines():
        tid, time, rest = line.split(None, 2)
        counts, metrics = samples.setdefault((int(tid), time), ({}, []))
        if rest.startswith("metric:"):
            metrics.append(rest.removeprefix("metric:").strip())
        else:
            assert not metrics, "metrics come after a sample's last row"
            counts[event_name(rest.split()[1])] = int(rest.split()[0])
    return samples


@pytest.mark.parametrize("file", [FILE, "fork-tree.pipe.data", "tid-reuse.data"])
def test_each_sample_has_the_rate_of_its_own_periods(file):
    samples = samples_with_metrics(file).values()
    for counts, [metric] in samples:
        number, prefix = re.fullmatch(r"([\d.]+) ([KMG]?)/sec page-faults.*", metric).groups()
        rate = float(number) * {"": 1, "K": 1e3, "M": 1e6, "G": 1e9}[prefix]
        assert rate == pytest.approx(counts.get("page-faults", 0) / counts["cpu-clock"] * 1e9, rel=1e-3)
    assert {"page-faults" in counts for counts, _ in samples} == {True, False}


def test_hardware_events_have_instructions_per_cycle():
    """The three events are relabelled as cycles, branches and instructions, in their attributes only."""
    recording = Recording(Path(FILE))
    for index, config in enumerate([CYCLES, BRANCHES, INSTRUCTIONS]):
        offset = recording.word(24) + index * recording.word(16)
        struct.pack_into("<I", recording.data, offset, HARDWARE)
        recording.set_word(offset + 8, config)
    for counts, metrics in samples_with_metrics(recording.save()).values():
        assert metrics[-1].endswith(" insn per cycle")
        assert float(metrics[-1].split()[0]) == pytest.approx(counts.get("page-faults", 0) / counts["cpu-clock"], rel=5e-3)


def test_a_group_without_values_does_not_crash_the_metric_field():
    require_event()
    perf("record", "-N", "-o", "plain.data", "-e", "{page-faults,minor-faults}:u", "-c", 1, "true")
    perf("script", "-F", "+metric", "-i", "plain.data").says("minor-faults")


def ratios(*options):
    """The thread id and the two ratios of each row."""
    rows = perf("report", "-q", "--group", "-i", FILE, *options).out.splitlines()
    return [(int(re.search(r"(\d+):", row)[1]), *map(float, re.findall(r"(?<= )\d+\.[\de+-]+(?= )", row))) for row in rows if row]


@pytest.mark.parametrize("options", [["-F", "ratio,pid"], ["-F", "+ratio", "-s", "pid"], ["-s", "ratio,pid"]], ids=" ".join)
def test_report_shows_each_member_over_the_leader(options):
    leader = truth("cpu-clock")
    assert sorted(ratios(*options)) == [
        pytest.approx((tid, truth("task-clock")[tid] / leader[tid], truth("page-faults")[tid] / leader[tid]), rel=5e-3)
        for tid in sorted(leader)]
    perf("report", "--stdio", "-i", FILE, *options).says(r"task-clock\S*/cpu-clock\S* +page-faults\S*/cpu-clock")


@pytest.mark.parametrize("member, options", [("task-clock", []), ("page-faults", ["--group-sort-idx", 2])])
def test_report_sorts_by_a_ratio(member, options):
    leader = truth("cpu-clock")
    expected = sorted(leader, key=lambda tid: -truth(member)[tid] / leader[tid])
    assert [row[0] for row in ratios("-s", "ratio,pid", *options)] == expected


def test_an_event_outside_a_group_has_no_ratio():
    perf("report", "--stdio", "--no-group", "-F", "ratio,pid", "-i", FILE).says("# +Ratio", "N/A +11:")
    perf("report", "--stdio", "-F", "ratios", "-i", FILE, check=False).refused("Unknown --fields key")


def run_script(name, *options, check=True):
    if "[ on" not in re.search("libpython: .*", perf("version", "--build-options").out)[0]:
        pytest.skip("this perf has no Python")
    path = Path(perf("--exec-path").out.strip(), "scripts/python", f"{name}.py")
    return perf("script", "-i", FILE, "-s", path, "--", *options, check=check)


def collapsed(*options):
    result = run_script("stackcollapse", "--include-tid", *options)
    sums = Counter()
    for tid, weight in re.findall(r"(?m)^[^;\n]*-(\d+)(?:;.*)? (\d+)$", result.out):
        sums[int(tid)] += int(weight)
    return result, sums


def weight(node):
    return node["v"] + sum(map(weight, node["c"]))


@pytest.mark.parametrize("event, options", [("cpu-clock", []), ("page-faults", ["-e", "page-faults"])])
def test_flame_graphs_have_the_periods_of_one_event_and_name_it(event, options):
    result, sums = collapsed(*options)
    assert sums == truth(event)
    result.says(f"^Event: {event}.*by period", "^Left out .*task-clock")
    graph = json.loads(run_script("flamegraph", "-f", "json", "-o", "-", *options).says(f"Focused event: {event}").out)
    assert (event_name(graph["event"]), weight(graph)) == (event, sum(truth(event).values()))


def test_the_page_of_a_flame_graph_names_its_event():
    Path("template.html").write_text("/** @options_json **/")
    page = run_script("flamegraph", "--template", Path("template.html").absolute(), "-o", "-").out
    assert json.loads(page)["context"].startswith("Focused event: cpu-clock")


def test_flame_graphs_can_count_samples():
    samples = 7 + 57 + 69 + 79 + 90
    assert collapsed("--samples")[1].total() == samples
    assert weight(json.loads(run_script("flamegraph", "-f", "json", "-o", "-", "--samples").out)) == samples


@pytest.mark.parametrize("name", ["stackcollapse", "flamegraph"])
def test_flame_graphs_refuse_an_event_without_samples(name):
    run_script(name, "-e", "cycles", check=False).refused("No samples of event 'cycles'.*page-faults")
