# SPDX-License-Identifier: GPL-2.0
"""Our kernel code in each configuration, under W=1 and sparse. VMLINUX=1 links whole kernels too."""

import platform
import re
from pathlib import Path

import pytest

from support import ROOT, need, run

VARIANTS = {"smp": "CONFIG_SMP=y", "up": "CONFIG_SMP=n:CONFIG_NR_CPUS=n", "off": "CONFIG_ALPHA_PROFILEME=n",
            "no-perf": "CONFIG_PERF_EVENTS=n:CONFIG_ALPHA_PROFILEME=n"}


@pytest.mark.parametrize("name", VARIANTS)
def test_the_kernel_code_builds_without_warnings(name):
    output = Path(need(f"alpha-variant:{name}:{VARIANTS[name]}")["ALPHA_VARIANT_OUTPUT"]).read_text()
    assert bool(re.search("CHECK.*arch/alpha/perf/", output)) == (name != "no-perf")
    assert not re.findall(r"(?:arch/alpha/perf/|asm/perf_|alpha_profileme).*: (?:warning|error).*", output)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86 compiler")
def test_the_header_builds_under_wpacked():
    """On i386 a 64-bit field is 4-aligned already, and the attribute "packed" would be an error."""
    run("gcc", "-m32", "-Wall", "-Wpacked", "-Werror", "-fsyntax-only", "-I/usr/include/x86_64-linux-gnu",
        "-include", ROOT / "include/uapi/linux/alpha_profileme.h", "-x", "c", "-",
        stdin=b'_Static_assert(sizeof(struct alpha_profileme_sample) == 28 && _Alignof(__u64) == 4, "");')


def test_each_mutant_still_applies():
    run(ROOT / "scripts/mutants", "--check")
