# SPDX-License-Identifier: GPL-2.0
"""make series. BUILD=1 also builds perf and an Alpha kernel from the result, with Linux's makefiles alone."""

import os
import re
from pathlib import Path

import pytest

from support import ROOT, lab, need, run

IN_FULL = bool(os.environ.get("BUILD"))
# What only this repository's scripts can build or run.
NOT_MAILED = re.compile(r"^tools/(ev67|testing/alpha-unwind)/|^tools/lib/perfx/[^/]+/tests/")


def git(*words):
    return run("git", "-C", "linux", "-c", "user.name=test", "-c", "user.email=test@example.org", *words).out


@pytest.fixture(scope="module")
def mailed_files():
    """Applies the mails to ./linux. Committing all of Linux would take minutes, so git knows only the files that they change."""
    upstream = Path(need("linux-tree")["LINUX_UPSTREAM"])
    run(ROOT / "scripts/series")
    mails = sorted(ROOT.glob("build/series/*.patch"))
    changed = {name for mail in mails for name in re.findall(r"^\+\+\+ b/(\S+)", mail.read_text(), re.MULTILINE)}
    existing = [name for name in changed if (upstream / name).exists()]
    os.mkdir("linux")
    run("cp", "-a", "--parents", "-t", Path("linux").resolve(), *(["."] if IN_FULL else existing), cwd=upstream)
    git("init", "-q")
    git("add", "-f", *existing)
    git("commit", "-qm", "Linux")
    git("am", "--whitespace=error", *mails)
    return git("ls-files").splitlines()


def test_the_mails_apply_and_give_the_files_that_we_test(mailed_files):
    tree = Path(need("linux-tree")["LINUX_TREE"])
    assert [name for name in mailed_files if not name.startswith("Documentation/")
            and Path("linux", name).read_bytes() != (tree / name).read_bytes()] == []


def test_the_mails_leave_out_no_file_of_the_product(mailed_files):
    laid = Path(need("linux-tree")["WORK"], "linux/laid").read_text().splitlines()
    assert [name for name in laid if name not in mailed_files and not NOT_MAILED.search(name)] == []


if IN_FULL:
    def make(*words):
        run("make", f"-j{need()['JOBS']}", *words, timeout=3600)

    def test_the_series_builds_perf(mailed_files, folder):
        os.mkdir("perf")
        make("-C", "linux/tools/perf", f"O={folder}/perf", f"PYTHON={need()['PYTHON']}",
             *(f"NO_{feature}=1" for feature in ("LIBBPF", "LIBLLVM", "JVMTI", "LIBPERL", "SHELLCHECK")))
        run("perf/perf", "check", "feature", "profileme,libnvme")

    def test_the_series_builds_a_kernel_that_passes_a_kselftest(mailed_files, folder):
        alpha = "ARCH=alpha", "CROSS_COMPILE=" + need("alpha-tools")["ALPHA_CROSS"]
        make("-C", "linux", f"O={folder}/kernel", *alpha, f"KCONFIG_ALLCONFIG={ROOT}/tools/lab/alpha/kernel.config", "allnoconfig")
        make("-C", "linux", f"O={folder}/kernel", *alpha, "vmlinux")
        os.mkdir("selftests")
        make("-C", "linux/tools/testing/selftests/alpha", f"OUTPUT={folder}/selftests", *alpha)
        lab("alpha", "--kernel", "kernel/vmlinux", "--", "selftests/interface")
