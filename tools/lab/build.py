# SPDX-License-Identifier: GPL-2.0
"""Asks the build for the parts of a machine."""

import functools
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class BuildFailed(Exception):
    """The build has failed, and has said why on standard error."""


class BaseUnavailable(BuildFailed):
    """Debian no longer has the source of the chosen version of Linux."""


@functools.cache
def need(*components: str) -> dict[str, str]:
    """Brings components of scripts/build.d up to date, and returns the variables that they set."""
    build = subprocess.run([ROOT / "scripts/build", "--print", *components],
                           stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    if build.returncode == 77:
        raise BaseUnavailable("Debian no longer has the source of this base; name a tree with LINUX_SRC=DIR")
    if build.returncode:
        raise BuildFailed(f"cannot build {' '.join(components)}")
    return dict(entry.split("=", 1) for entry in os.fsdecode(build.stdout).split("\0")[:-1])
