# SPDX-License-Identifier: GPL-2.0
"""make series. BUILD=1 also builds perf or an Alpha kernel after each mail, with Linux's makefiles alone."""

import os
import re
from pathlib import Path

import pytest

from support import ROOT, lab, need, run

IN_FULL = bool(os.environ.get("BUILD"))
BUILD = need("kernel-tree")
UPSTREAM = Path(BUILD["LINUX_UPSTREAM"])
# What only this repository's scripts can build or run, and what is for another base.
NOT_MAILED = re.compile(rf"^tools/lib/perfx/[^/]+/tests/|^tools/perf/util/compat/(?!{BUILD['LINUX']}/)\d")


def git(*words):
    return run("git", "-C", "linux", "-c", "user.name=test", "-c", "user.email=test@example.org", *words).out


def changed_by(*mails):
    return {name for mail in mails for name in re.findall(r"^\+\+\+ b/(\S+)", mail.read_text(), re.MULTILINE)}


@pytest.fixture(scope="module")
def mails():
    run(ROOT / "scripts/series")
    return sorted(ROOT.glob("build/series/*.patch"))


def unpack_linux(mails, whole):
    """Committing all of Linux would take minutes, so git knows only the files that the mails change."""
    existing = [name for name in changed_by(*mails) if (UPSTREAM / name).exists()]
    os.mkdir("linux")
    run("cp", "-a", "--parents", "-t", Path("linux").resolve(), *(["."] if whole else existing), cwd=UPSTREAM)
    git("init", "-q")
    git("add", "-f", *existing)
    git("commit", "-qm", "Linux")


def test_the_mails_apply_and_give_the_files_that_we_test(mails, own_folder):
    unpack_linux(mails, whole=False)
    git("am", "--whitespace=error", *mails)
    assert [name for name in git("ls-files").splitlines() if not name.startswith("Documentation/")
            and Path("linux", name).read_bytes() != Path(BUILD["LINUX_TREE"], name).read_bytes()] == []


def test_the_mails_leave_out_no_file_of_the_product(mails):
    laid = {name for part in ("laid", "kernel/laid") for name in Path(BUILD["WORK"], "linux", part).read_text().splitlines()}
    assert [name for name in laid - changed_by(*mails) if not NOT_MAILED.search(name)] == []


def test_each_topic_has_a_cover_letter_that_counts_its_mails(mails):
    for topic in {mail.name[:2] for mail in mails}:
        letter = (ROOT / f"build/series/{topic}-0000-cover-letter.eml").read_text()
        assert re.search(rf"^Subject: \[PATCH 0+/{sum(mail.name.startswith(topic) for mail in mails)}\] \w", letter, re.MULTILINE)
        assert "HERE ***" not in letter


def test_fixes_come_first_name_no_file_of_ours_and_give_their_state_upstream(mails):
    fixes = [mail for mail in mails if re.search(r"^Upstream: ", mail.read_text(), re.MULTILINE)]
    assert fixes == [mail for mail in mails if mail.name[:2] in ("01", "02")]
    for mail in fixes:
        assert all((UPSTREAM / name).exists() for name in changed_by(mail))
        assert not re.search(r"^\+.*(perfx|nvme|vpa_dtl|profileme|sample_read_)", mail.read_text(), re.MULTILINE), mail


def test_the_mails_pass_checkpatch(mails):
    """The linters check the files that we add, so the mails that only add files are left to BUILD=1."""
    chosen = [mail for mail in mails if IN_FULL or any((UPSTREAM / name).exists() for name in changed_by(mail))]
    # One of those adds compat/, whose macros define functions and drop the arguments that a base lacks.
    # Others add C++, whose "State state;" checkpatch takes for a repeated word, or user space with its errno.
    for_added_files = ",COMPLEX_MACRO,MACRO_ARG_UNUSED,REPEATED_WORD,USE_NEGATIVE_ERRNO" * IN_FULL
    run(UPSTREAM / "scripts/checkpatch.pl", "--no-tree", "--no-signoff", "--quiet", "--show-types", "--ignore",
        "FILE_PATH_CHANGES,PREFER_DEFINED_ATTRIBUTE_MACRO,VOLATILE,MACRO_WITH_FLOW_CONTROL" + for_added_files,
        *chosen, timeout=3600)


if IN_FULL:
    def make(*words):
        run("make", f"-j{BUILD['JOBS']}", *words, timeout=3600)

    def test_each_mail_builds_and_the_last_passes_a_kselftest(mails, own_folder):
        unpack_linux(mails, whole=True)
        os.mkdir("perf")
        alpha = "ARCH=alpha", "CROSS_COMPILE=" + need("alpha-tools")["ALPHA_CROSS"]
        kernel = "-C", "linux", f"O={own_folder}/kernel", *alpha
        Path("config").write_text((ROOT / "tools/lab/alpha/kernel.config").read_text() + BUILD["BASE_KERNEL_OPTIONS"] + "\n")
        for mail in mails:
            print(mail.name)
            git("am", mail)
            if any(re.match("tools/(build|lib|perf)/", name) for name in changed_by(mail)):
                make("-C", "linux/tools/perf", "-f", "Makefile.perf", f"O={own_folder}/perf", f"PYTHON={BUILD['PYTHON']}",
                     *(f"NO_{name}=1" for name in ("LIBBPF", "LIBLLVM", "JVMTI", "LIBPERL", "SHELLCHECK", "RUST", "JEVENTS")),
                     "DEBUG=1", "EXTRA_CFLAGS=-O0 -g0 -Wno-error=cpp", "EXTRA_CXXFLAGS=-O0", f"{own_folder}/perf/perf")
            if any(re.match("(arch|include|kernel|net)/", name) for name in changed_by(mail)):
                make(*kernel, f"KCONFIG_ALLCONFIG={own_folder}/config", "allnoconfig")
                make(*kernel, "vmlinux")
        run("perf/perf", "check", "feature", "profileme,libnvme")
        os.mkdir("selftests")
        make("-C", "linux/tools/testing/selftests/alpha", f"OUTPUT={own_folder}/selftests", *alpha)
        lab("alpha", "--kernel", "kernel/vmlinux", "--", "selftests/interface")
