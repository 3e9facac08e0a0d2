# SPDX-License-Identifier: GPL-2.0
"""lab GUEST [options] [-- COMMAND...]: runs a command in an emulated machine."""

import os
import sys

# This file is run by its path and in isolated mode, so that no module of the user's folder is imported.
sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))

from lab.alpha import Alpha  # noqa: E402
from lab.build import BuildFailed  # noqa: E402
from lab.machine import COMMAND_NAME, Machine, fail  # noqa: E402
from lab.nvme import Nvme  # noqa: E402

MACHINES: dict[str, type[Machine]] = {"alpha": Alpha, "nvme": Nvme}

if sys.stdin is None:
    # Otherwise a file or socket of ours would become descriptor 0, and be read as input.
    os.open(os.devnull, os.O_RDONLY)
if len(sys.argv) < 2 or sys.argv[1] not in MACHINES:
    fail(f"usage: {COMMAND_NAME} GUEST [--help] [options] [-- COMMAND...]; the guests are: {' '.join(MACHINES)}")
try:
    sys.exit(MACHINES[sys.argv[1]](sys.argv[1], sys.argv[2:]).run())
except BuildFailed:
    sys.exit(1)
