# SPDX-License-Identifier: GPL-2.0
"""The perf that `make real-alpha` ships, in the lab."""

import os
import shutil
from pathlib import Path

import pytest

from support import need, perf, run_each

pytestmark = pytest.mark.skipif(not os.environ.get("FULL"), reason="its libraries take minutes to build: set FULL=1")


@pytest.fixture(scope="module")
def results():
    built = Path(need("alpha-full-perf")["ALPHA_FULL_PERF"])
    shutil.copytree(built.parent / "files", "shipped")
    shutil.copy(built, "shipped")
    return run_each("alpha", {
        "options": "shipped/perf version --build-options",
        "compressed": "shipped/perf record -z -c 20011 -e cycles:p seq 5000 >/dev/null && shipped/perf report --stdio",
        # The script needs bash, which the guest lacks.
        "archive": r"printf '#!/bin/sh\necho ran $1\n' >/bin/bash && chmod +x /bin/bash && shipped/perf archive",
    }, "--repeatable", "--cpus", 1)


@pytest.mark.parametrize("library", ["libslang", "dwarf", "libtraceevent", "zstd"])
def test_it_has_the_library(results, library):
    results["options"].succeeded().says(rf"^ *{library}: \[ on")


def test_a_compressed_recording_reads_on_both_machines(results):
    results["compressed"].succeeded().says("compressed", "seq_main")
    perf("report", "--stdio", "--symfs", need("alpha-root")["ALPHA_ROOT"]).says("seq_main")


def test_it_finds_perf_archive(results):
    results["archive"].succeeded().says("ran .*/shipped/libexec/perf-core/perf-archive")
