# SPDX-License-Identifier: GPL-2.0
"""The choice of a base, and a build that outlives changes upstream."""

import json
import re
import shutil
from pathlib import Path

import pytest

from support import ROOT, need, perf, require_event, run

BUILD = need("linux-tree")
UPSTREAM, BASE = Path(BUILD["LINUX_UPSTREAM"]), BUILD["LINUX"]
FIX, FIXED_FILE = "linux/fixes/0517-perf-inject-take-folders", "tools/perf/util/data.c"
# Its default metrics need the topdown events, and those of -T need TSX. Many machines have neither.
ICE_LAKE = {"PERF_CPUID": "GenuineIntel-6-6A-6"}


def script(code, *words, root=ROOT, **options):
    return run("bash", "-c", f'. "$0/scripts/lib/common.sh"; {code}', root, *words, **options)


@pytest.fixture
def checkout(own_folder, monkeypatch):
    """A copy of the overlay with a cache of its own, and ./linux: the upstream files that the patches change."""
    run("cp", "-a", "--parents", "-t", own_folder, "Kconfig", "arch", "include", "scripts", "tools/build", "tools/lib",
        "tools/perf", "tools/testing/selftests", cwd=ROOT)
    Path("linux").mkdir()
    run("cp", "--parents", "-t", own_folder / "linux", "Makefile", "tools/perf/Makefile.perf",
        *script("patched_files $(list_patches linux)").out.split(), cwd=UPSTREAM)
    monkeypatch.setenv("PERFX_CACHE", str(own_folder.parent / re.sub(r"\W", "", own_folder.name + "cache")))
    monkeypatch.setenv("LINUX_SRC", "linux")
    monkeypatch.delenv("LINUX")
    return own_folder


def replace(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def laid(path):
    return Path(script('echo "$WORK"', root=Path.cwd()).out.strip(), "linux/tree", path).read_text()


def test_perf_names_the_exact_version_of_its_source():
    version = ".".join(re.findall(r"^(?:VERSION|PATCHLEVEL|SUBLEVEL) = (\d+)", (UPSTREAM / "Makefile").read_text(), re.MULTILINE))
    assert perf("version").out == f"perf version {version}\n"
    assert Path(need("perf")["PERF"]) == ROOT / "build" / BASE / "perf"


def test_stat_counts_its_default_events_on_a_cpu_that_may_lack_those_of_its_metrics():
    require_event()
    assert re.search(r"^[1-9]\d*,,page-faults", perf("stat", "-x,", "true", env=ICE_LAKE).err, re.M)


def test_stat_survives_metrics_that_come_to_no_event():
    require_event()
    perf("stat", "-T", "true", env=ICE_LAKE, check=False).says("tsx_transactional_cycles|Missing transaction metrics")


def test_the_patches_apply_without_fuzz_and_none_is_skipped(own_folder):
    if BUILD["LINUX_VERSION"] != BUILD["BASE_TESTED"]:
        pytest.skip(f"this is Linux {BUILD['LINUX_VERSION']}, and the patches are for {BUILD['BASE_TESTED']}")
    assert script('FUZZ=0 apply_patches "$1" "$PWD" $(list_patches linux)', UPSTREAM).out == ""
    assert "perf_data__spool_if_file" in Path("tools/perf/util/header.c").read_text()


def test_a_tree_tells_its_base(checkout):
    assert script('echo "$LINUX"', root=checkout).out == BASE + "\n"
    other = next(base for base in BUILD["BASES"].split() if base != BASE)
    script("", root=checkout, env={"LINUX": other}, check=False).refused(f"is Linux {BASE}, but LINUX={other}")


def test_an_unknown_base_is_refused():
    script("", env={"LINUX": "6.1"}, check=False).refused("LINUX=6.1 is no base of perf-extras; choose 6.12 or 7.3")


def test_a_change_to_the_kernel_stops_only_a_kernel(checkout):
    Path("linux/kernel/events/core.c").write_text("/* rewritten */\n")
    run("scripts/build", "linux-tree")
    run("scripts/build", "kernel-tree", check=False).refused("the patch linux/fixes/0500-.* does not apply")


def test_a_fix_that_upstream_has_taken_is_skipped_with_a_note(checkout):
    script('apply_patch linux linux "$1"', FIX, root=checkout)
    run("scripts/build", "linux-tree").says("Upstream has the fix 0517-perf-inject-take-folders, so it is skipped")
    assert laid(FIXED_FILE).count("d ? !strncmp(") == 1


def test_upstreams_own_fix_is_recognised(checkout):
    replace("linux/" + FIXED_FILE, "d ? strncmp(d->d_name, name, n) : false", "d && strstarts(d->d_name, name)")
    run("scripts/build", "linux-tree", check=False).refused("0517-perf-inject-take-folders does not apply")
    replace(f"scripts/patches/{FIX.replace('linux', 'linux/common')}.patch", "\n---\n",
            f"\nSkip-if: {FIXED_FILE} d && strstarts\n---\n")
    run("scripts/build", "linux-tree").says("Upstream has the fix 0517")


def test_the_overlay_does_not_hide_a_new_upstream_file(checkout):
    Path("linux/tools/perf/builtin-dtl.c").touch()
    run("scripts/build", "linux-tree", check=False).refused("our tools/perf/builtin-dtl.c would replace the one in")


def test_editing_a_patch_without_a_change_leaves_it_as_it_is(checkout):
    for name in FIX, "linux/0250-perf-add-the-profileme-command", "linux/0501-perf-core-report-counts-at-exit":
        run("scripts/edit-patch", name, "--", "true")
    run("diff", "-r", "scripts/patches", ROOT / "scripts/patches")


def test_resolving_a_conflict_on_one_base_leaves_the_others_their_change(checkout):
    other = next(base for base in BUILD["BASES"].split() if base != BASE)
    others = script('read_patch "$1"', FIX, env={"LINUX": other, "LINUX_SRC": ""}, root=checkout).out
    replace("linux/" + FIXED_FILE, "d = readdir(dir);", "d = readdir64(dir);")
    run("scripts/edit-patch", FIX, "--", "sh", "-c", f"sed 's/d ? strncmp/d ? !strncmp/' ../a/{FIXED_FILE} >{FIXED_FILE}")
    run("scripts/build", "linux-tree", env={"FUZZ": "0"})
    assert "d ? !strncmp(" in laid(FIXED_FILE)
    now = script('read_patch "$1"', FIX, env={"LINUX": other, "LINUX_SRC": ""}, root=checkout).out
    assert sorted(now.splitlines()) == sorted(others.splitlines())


@pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt")
def test_a_base_that_has_left_the_archive_gets_one_message_and_its_tests_are_skipped(checkout, monkeypatch):
    monkeypatch.delenv("LINUX_SRC")
    monkeypatch.setenv("LINUX", BASE)
    Path("fakes").mkdir()
    for name, body in (("apt-get", '[ "$1" != indextargets ] || exec /usr/bin/apt-get "$@"'), ("apt-cache", "exit 100")):
        Path("fakes", name).write_text(f"#!/bin/sh\n{body}\n")
        Path("fakes", name).chmod(0o755)
    monkeypatch.setenv("PATH", str(checkout / "fakes"), prepend=":")
    run("scripts/build", "perf", check=False).refused(f"Debian no longer has the source of Linux {BASE}.*make LINUX_SRC=DIR")
    run("cp", "-a", "--parents", "-t", checkout, "tools/lab", "tools/testing", cwd=ROOT)
    assert run("scripts/test", "bases", check=False).out.endswith("0 passed, 0 failed, 1 skipped\n")


if BASE == "7.3":
    def features(program):
        return set(re.findall(r"^ *(\S+): \[ *on *\]", run(program, "version", "--build-options").out, re.MULTILINE))

    def test_perf_has_all_that_debians_has_and_bpf_skeletons():
        debians = need("peer-perf:7.3")["PEER_PERF"] or pytest.skip("Debian's perf 7.3 cannot be had")
        assert "libbpf" in features(debians) or "bpf" in features(debians)
        assert features(debians) | {"bpf_skeletons"} <= features(need("perf")["PERF"])

    def test_stat_shows_no_other_metrics_in_place_of_topdowns():
        require_event()
        perf("stat", "--topdown", "true", env=ICE_LAKE, check=False).does_not_say("page_faults_per_second")

    def test_perf_has_the_metrics_of_recent_processors():
        if BUILD["HOSTTYPE"] != "x86_64":
            pytest.skip("only perf for x86 has its metrics")
        granite_rapids = perf("list", "-j", "metric", env={"PERF_CPUID": "GenuineIntel-6-AD-1"}).out
        assert "tma_frontend_bound" in {metric.get("MetricName") for metric in json.loads(granite_rapids)}
