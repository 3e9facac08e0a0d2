# SPDX-License-Identifier: GPL-2.0
"""scripts/lab, with its Alpha guest."""

import csv
import os
import random
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from support import ROOT, lab, need, perf, run

LAB = ROOT / "scripts/lab"


@pytest.fixture(autouse=True)
def awkward_folder(own_folder):
    """Each test runs in a folder whose name needs quoting, for the shell and for QEMU."""
    need("alpha-qemu", "alpha-kernel", "alpha-root")
    os.mkdir("a folder, it's odd")
    os.chdir("a folder, it's odd")


def alpha(*words, **options):
    return lab("alpha", *words, **options)


def shell(line, *words):
    """Runs a line of bash, in which `alpha` is the lab."""
    return run("bash", "-o", "pipefail", "-c", 'alpha() { "$0" alpha "$@"; }; ' + line, LAB, *words)


def compile_program(source, *flags):
    run(need("alpha-tools")["ALPHA_CROSS"] + "gcc", *flags, "-o", Path(source).stem, Path(__file__).parent / "data" / source)


# For each case: the lab's arguments, its exit status, and what it prints.
RUNS = {
    "cpus": ("--cpus 4 -- nproc", 0, "^4$"),
    "cpu-type": ("--cpu-type=ev6 -- cat /proc/cpuinfo", 0, "cpu model.*EV6$"),
    "user-can-write": ("--user -- sh -c 'touch mine && whoami'", 0, "^user$"),
    "closed-input": ("-- sh -c 'cat; echo ended' <&-", 0, r"\Aended\n\Z"),
    # An hour is far beyond the kernel's watchdogs, and beyond the lab's time limit if it is not skipped.
    "repeatable-skips-idle-time": ("--repeatable -- sh -c 'sleep 3600; cat /proc/uptime'", 0, r"^ *36\d\d\."),
    "host-time": ("--host-time -- nproc", 0, "^2$"),
    "missing-command": ("-- no-such", 127, "no-such.*not found"),
    # A busy host can only make the sleep longer.
    "timeout": ("--timeout 3 -- sleep 5", 124, "no end after 3 seconds"),
    "panic": ("-- sh -c 'echo c >/proc/sysrq-trigger'", 125, "Kernel panic"),
    "warning": ("""-- sh -c 'echo "<4>WARNING: made up" >/dev/kmsg'""", 125, "WARNING: made up"),
    "wrong-option": ("--cpus 9 -- true", 1, "takes 1 to 4, not '9'"),
    "wrong-model-switch": ("--model nope=1 -- true", 125, "no setting is called 'nope'"),
}


@pytest.mark.parametrize("name", RUNS)
def test_status_and_output(name):
    arguments, status, pattern = RUNS[name]
    result = run("sh", "-c", f'exec "$0" alpha {arguments}', LAB, check=False).says(pattern)
    assert result.status == status, str(result)


def test_streams_arguments_files_and_status_pass_through():
    data = random.Random(1).randbytes(300000)
    Path("in").write_bytes(data)
    result = shell('alpha "$@" <in; echo $? >&2', "--", "sh", "-c", 'cat; printf "%s|" "$@" >&2; cp in copy; exit 7',
                   "sh", "a b", "$HOME", "it's", "")
    assert result.err == "a b|$HOME|it's||7\n"
    assert result.stdout == Path("copy").read_bytes() == data


def test_perf_uses_perf_data_and_the_streams_only_when_told_to():
    """perf would write to a pipe, and read from one, if the guest's streams were pipes."""
    assert not alpha("--", "perf", "record", "-q", "-e", "cycles:p", "true").stdout
    alpha("--", "perf", "report", "--sort", "mem", stdin=b"\n").says("^# Samples: .*cycles:p")
    shell("alpha -- perf record -q -o - -e cycles:p true | alpha -- perf report -i -").says("^# Samples: .*cycles:p")


@pytest.mark.parametrize("owner, options", [("root", []), ("user", ["--user"])])
def test_files_belong_to_the_guests_user_where_unshare_is_refused(owner, options, monkeypatch):
    os.symlink("/bin/false", "unshare")
    monkeypatch.setenv("PATH", os.getcwd(), prepend=":")
    assert alpha(*options, "--", "sh", "-c", f"touch file && chown {owner} file && stat -c %U file").out == f"{owner}\n"
    assert os.stat("file").st_uid == os.geteuid()


def test_input_may_arrive_after_the_command_has_started():
    with subprocess.Popen([LAB, "alpha", "--", "sh", "-c", "touch started; cat"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as guest:
        while guest.poll() is None and not Path("started").exists():
            time.sleep(0.1)
        assert (guest.communicate(b"late\n")[0], guest.returncode) == (b"late\n", 0)


def test_output_that_nobody_reads_ends_the_run():
    assert shell('alpha -- yes | head -n 1; echo "${PIPESTATUS[0]}"').out == "y\n141\n"


@pytest.mark.parametrize("options", [[], ["--user"]], ids=["root", "user"])
def test_perf_record_sees_the_whole_program(options):
    """Throttling would stop the counters, and the model's exact totals with them."""
    passes = 20000000
    compile_program("count_down.S", f"-DPASSES={passes}", "-Wl,-Ttext-segment=0x140000000")
    pc = re.search(r"0*(\w+) T pass\n", run(need("alpha-tools")["ALPHA_CROSS"] + "nm", "count_down").out)[1]
    stats = alpha("--truth", "truth.csv", *options, "--", "sh", "-c",
                  "perf record -q -e cycles:p ./count_down && perf report --stats")
    stats.says("SAMPLE events: +[1-9]").does_not_say("THROTTLE|LOST")
    assert [row[2] for row in csv.reader(Path("truth.csv").read_text().splitlines()) if row[0] == f"0x{pc}"] == [str(passes)]


def record_busy_guest(*options):
    """The samples and the exact totals of two programs at once, with input, output, files and a sleep."""
    samples = shell('rm -f perf.data* sorted; seq 5000 >numbers; alpha "$@" <numbers', "--truth", "../truth.csv", *options,
                    "--", "sh", "-c", """perf record -q -g -a -e cycles:p -c 5003 -- sh -c '
                        gzip -c numbers | md5sum & sort -r >sorted; sleep 0.02; cat sorted; wait' &&
                    perf script --ns -F cpu,tid,time,period,ip""").out
    truth = Path("../truth.csv").rename("../last.csv").read_text()
    assert samples.count(":") > 100 and truth.count("\n") > 100
    return samples.splitlines(), truth.splitlines()


@pytest.mark.parametrize("cpus", [1, 4])
def test_runs_repeat(cpus):
    """The second run skips idle time, and competes with another guest for the host's processors."""
    first = record_busy_guest("--cpus", cpus)
    with subprocess.Popen([LAB, "alpha", "--", "true"], stdin=subprocess.DEVNULL) as rival:
        assert record_busy_guest("--cpus", cpus, "--repeatable") == first
    assert rival.returncode == 0


def test_random_numbers_are_ready_and_follow_the_seed_and_unix_sockets_work():
    compile_program("system.c")
    default, one, two = (alpha("--user", *seed, "--", "./system").out for seed in ([], ["--model=seed=1"], ["--model=seed=2"]))
    assert default == one != two


@pytest.mark.parametrize("options", [[], ["--user"]], ids=["root", "user"])
def test_this_machine_names_the_guests_programs_even_after_a_rebuild(own_folder, monkeypatch, options):
    monkeypatch.setenv("HOME", str(own_folder / "home"))
    compile_program("count_down.S", "-DPASSES=1000000")
    alpha(*options, "--", "perf", "record", "-q", "-c", 5003, "-e", "cycles:p", "sh", "-c", "./count_down; seq 5000 >/dev/null")
    compile_program("system.c")
    Path("system").replace("count_down")
    perf("report", "--stdio", "--sort", "dso,sym").says(r"count_down +\[\.\] (main|pass)", r"libc\S* +\[\.\] [a-z_]",
                                                        r"busybox +\[\.\] seq_main")


def test_perf_finds_vmlinux_in_the_guest_and_on_this_machine(own_folder, monkeypatch):
    """Only vmlinux has the kernel's instructions and source lines; /proc/kallsyms has neither."""
    monkeypatch.setenv("HOME", str(own_folder / "home"))
    alpha("--", "sh", "-c", "perf record -q -e cycles:p dd if=/dev/zero of=/dev/null count=40000 && "
          "perf annotate --stdio2 vfs_read").says(" ldq ")
    perf("report", "--stdio", "--sort", "srcfile", "--symbols", "vfs_read").says(r"% +[a-z_]+\.[ch] *$")
    shutil.rmtree(own_folder / "home")
    perf("annotate", "--symfs", need("alpha-root")["ALPHA_ROOT"], "--stdio2", "vfs_read").says(" ldq ")
