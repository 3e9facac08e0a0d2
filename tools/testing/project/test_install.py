# SPDX-License-Identifier: GPL-2.0
"""make install, and the perf that it leaves."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import ROOT, need, require_event, run

RECORDING = ROOT / "tools/testing/vpa-dtl/data/sched.data"
ANOTHER_PERF = ["bin/perf", "share/man/man1/perf-record.1"]


def make(target, stage, *settings, check=True):
    return run("make", "-C", ROOT, target, f"DESTDIR={stage}", "PREFIX=/opt/local", *settings, check=check)


def install_beside_another_perf(stage):
    need("installed-files")
    prefix = stage / "opt/local"
    for name in ANOTHER_PERF:
        (prefix / name).parent.mkdir(parents=True)
        (prefix / name).write_text("other")
    make("install", stage)
    return prefix


@pytest.fixture(scope="module")
def prefix(folder):
    path = install_beside_another_perf(folder / "a stage")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(path / "bin"), prepend=":")
        yield path


def test_it_installs_twice_under_destdir_and_prefix_beside_another_perf(prefix):
    make("install", prefix.parents[1])
    assert [(prefix / name).read_text() for name in ANOTHER_PERF] == ["other", "other"]
    assert run("perf-extras", "--exec-path").out.startswith(f"{prefix}/lib/perf-extras/")


def test_it_has_a_distributions_features_and_ours(prefix):
    features = "libslang libdw-dwarf-unwind libtraceevent zstd libpython libnvme profileme sample-read vpa-dtl".split()
    run("perf-extras", "version", "--build-options").says(r"^ *perf-extras: \d+\.\d+$",
                                                          *(rf"^ *{feature}: \[ on  \]" for feature in features))
    run("perf-extras", "test", "-v", "-F", "Demangle Rust", "Demangle Java").says(": Ok$")


def test_it_runs_python_scripts_and_reads_tracepoints(prefix):
    Path("count.py").write_text("import Core\nseen = []\ndef process_event(event): seen.append(event['ev_name'])\n"
                                "def trace_end(): print('entries', seen.count('vpa-dtl'))\n")
    modules = run("perf-extras", "--exec-path").out.strip() + "/scripts/python/Perf-Trace-Util/lib/Perf/Trace"
    # The recording's truth file has 364 rows.
    run("perf-extras", "script", "-i", RECORDING, "-s", "count.py", env={"PYTHONPATH": modules}).says("^entries 364$")
    run("perf-extras", "script", "--list").says("^ *flamegraph ")
    run("perf-extras", "script", "-i", RECORDING).says("sched:sched_switch: .*(==>|next_comm)")


def test_it_compresses_unwinds_with_libdw_and_demangles(prefix):
    require_event()
    Path("work.cpp").write_text("namespace job { [[gnu::noinline]] void spin() {"
                                "for (volatile int i = 0; i < 50000000;) i = i + 1; } }"
                                "int main() { job::spin(); }")
    # Without frame pointers, only libdw can find the caller.
    run("g++", "-O1", "-g", "-fomit-frame-pointer", "work.cpp", "-o", "work")
    run("perf-extras", "record", "-o", "perf.data", "-z", "-e", "cpu-clock:u", "-c", 1000000,
        "--call-graph", "dwarf,512", "./work")
    run("perf-extras", "report", "--header-only").says("^# compressed : Zstd")
    run("perf-extras", "script", "-F", "ip,sym").says(r"job::spin\(\)\s+[0-9a-f]+ main$")


def test_it_finds_its_man_pages(prefix, own_folder):
    Path("man").write_text('#!/bin/sh\ncat "${MANPATH%%:*}/man1/$1.1"\n')
    Path("man").chmod(0o755)
    run("perf-extras", "help", "record", env={"PATH": f"{own_folder}:{os.environ['PATH']}"}).says(re.escape(r"read\-values"))
    assert r"by\-time" in (prefix / "lib/perf-extras/share/man/man1/perf-diff.1").read_text()
    for page in "extras", "dtl", "nvme", "profileme", "sample-read", "timeline":
        assert (prefix / f"share/man/man1/perf-{page}.1").exists()


@pytest.mark.parametrize("typed, offered", [
    ("profi", "profileme"), ("nvme e", "export"), ("nvme export --o", "--ocp --output"),
    ("nvme top --s", "--sort --stdio"), ("top --stdi", "--stdio"), ("timel", "timeline"), ("timeline --wi", "--width"),
    ("dtl s", "summary"), ("dtl top --thr", "--threshold"), ("dtl diff --pe", "--per-core"), ("profileme d", "diff"),
    ("profileme report --gr", "--group-by"), ("profileme record --read-v", "--read-values")])
def test_bash_completes_its_commands(prefix, typed, offered):
    script = """. "$1"; shift; COMP_WORDS=(perf-extras "$@") COMP_CWORD=$#
        $(complete -p perf-extras | sed "s/.*-F //"); echo ${COMPREPLY[*]}; ! complete -p perf"""
    completion = prefix / "share/bash-completion/completions/perf-extras"
    assert run("bash", "-O", "extglob", "-c", script, "bash", completion, *typed.split()).out == f"{offered}\n"


def test_the_systemd_unit_is_valid_and_not_enabled_and_the_alert_rules_are_there(prefix):
    unit = prefix / "lib/systemd/system/perf-extras-nvme.service"
    assert [path for path in prefix.parents[1].rglob("*.service")] == [unit]
    assert (prefix / "share/perf-extras/nvme-alerts.yml").is_file()
    if not shutil.which("systemd-analyze"):
        pytest.skip("needs systemd-analyze")
    # systemd looks for the program only under /usr and /usr/local.
    Path(unit.name).write_text(unit.read_text().replace("=perf-extras ", f'="{prefix}/bin/perf-extras" '))
    run("systemd-analyze", "verify", "--man=no", f"./{unit.name}").does_not_say(unit.name)


def test_a_relative_prefix_under_destdir_is_refused(own_folder):
    make("install", own_folder, "PREFIX=usr", check=False).refused("must be an absolute path")


def test_uninstall_removes_just_its_files(own_folder):
    prefix = install_beside_another_perf(own_folder)
    make("uninstall", own_folder)
    assert sorted(run("find", prefix, "!", "-type", "d", "-printf", r"%P\n").out.split()) == ANOTHER_PERF
    assert not list(prefix.rglob("*perf-extras*"))
    make("uninstall", own_folder, check=False).refused("has put nothing in")
