# SPDX-License-Identifier: GPL-2.0
"""Our kernel code in each configuration, under W=1 and sparse. VMLINUX=1 links whole kernels too."""

import platform
import re
from pathlib import Path

import pytest

from support import ROOT, need, run

VARIANTS = {"smp": "CONFIG_SMP=y", "up": "CONFIG_SMP=n:CONFIG_NR_CPUS=n", "off": "CONFIG_ALPHA_PROFILEME=n",
            "no-unwind": "CONFIG_ALPHA_PERF_UNWIND=n",
            "no-perf": "CONFIG_PERF_EVENTS=n:CONFIG_ALPHA_PROFILEME=n:CONFIG_ALPHA_PERF_UNWIND=n"}


def output_of(name):
    return Path(need(f"alpha-variant:{name}:{VARIANTS[name]}")["ALPHA_VARIANT_OUTPUT"]).read_text()


@pytest.mark.parametrize("name", VARIANTS)
def test_the_kernel_code_builds_without_warnings(name):
    output = output_of(name)
    assert bool(re.search("CC .*arch/alpha/perf/", output)) == (name != "no-perf")
    assert not re.findall(r"(?:arch/alpha/perf/|asm/perf_|alpha_profileme).*: (?:warning|error).*", output)


def test_sparse_has_checked_it():
    if "sparse is not available or not up to date" in output_of("smp") and need()["LINUX"] != "6.12":
        pytest.skip("this base needs a newer sparse; the same files are checked on 6.12")
    assert all(re.search("CHECK.*arch/alpha/perf/", output_of(name)) for name in VARIANTS if name != "no-perf")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86 compiler")
def test_the_header_builds_under_wpacked():
    """On i386 a 64-bit field is 4-aligned already, and the attribute "packed" would be an error."""
    run("gcc", "-m32", "-Wall", "-Wpacked", "-Werror", "-fsyntax-only", "-I/usr/include/x86_64-linux-gnu",
        "-include", ROOT / "include/uapi/linux/alpha_profileme.h", "-x", "c", "-",
        stdin=b'_Static_assert(sizeof(struct alpha_profileme_sample) == 28 && _Alignof(__u64) == 4, "");')


def test_each_mutant_still_applies():
    run(ROOT / "scripts/mutants", "--check")
