# SPDX-License-Identifier: GPL-2.0
"""Debian's programs for the Alpha, each with a workload."""

from lab.build import ROOT

from .build import need
from .commands import run


def stage_program(name: str) -> list[str]:
    """Copies lua, sqlite3, lz4 or xz and its input to the current folder, and returns the command that runs it."""
    need(f"alpha-program:{name}")
    return run("bash", "-c", '. "$0/scripts/lib/common.sh"; . "$0/tools/testing/support/programs.sh"; '
               'stage_program "$1"; printf "%s\\n" "${WORKLOAD[@]}"', ROOT, name).out.splitlines()
