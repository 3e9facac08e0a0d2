# SPDX-License-Identifier: GPL-2.0
"""Records call chains on the Alpha, and grades them on this machine."""

import functools
import shutil
from pathlib import Path

from grade import Frame, Grader
from support import Result, lab, need, perf

# The manual's targets for the percentage of complete chains.
TARGETS = {"cpu-clock": 97, "cycles:p": 90}


def record(cpu_type: str, script: str) -> None:
    """Runs a script that must succeed, beside the programs of data/.

    They are removed afterwards, so that this machine's perf has only what the recordings brought along.
    """
    copies = [Path(shutil.copy(file, ".")) for file in Path(need("alpha-call-tree")["ALPHA_CALL_TREE"]).iterdir()]
    setup = Path(__file__).with_name("guest-setup.sh").read_text()
    lab("alpha", "--repeatable", "--cpus", 1, "--cpu-type", cpu_type, "--", "sh", "-c", setup + script)
    for copy in copies:
        copy.unlink()


def host_perf(command: str, recording: str, *options: str) -> Result:
    return perf("--buildid-dir", Path("symbols").resolve(), command, "-i", recording, *options)


@functools.cache
def grader() -> Grader:
    built = need("alpha-kernel", "alpha-root", "alpha-call-tree")
    return Grader(Path(built["ALPHA_KERNEL"]), [Path(built["ALPHA_CALL_TREE"]), Path(built["ALPHA_ROOT"], "lib"), Path()])


def read_chains(recording: str) -> list[list[Frame]]:
    return grader().read_chains(host_perf("script", recording, "--no-inline", "-F", "ip,dso,dsoff").out)


def assert_chains_meet_target(recording: str, event: str) -> None:
    """The event's target is met, and at most 0.2% of the chains is wrong.

    Each recording has about 1,900 samples or more. The least margins are these:
    - With cpu-clock, up to 0.75% of chains is cut. For 1,900 samples, 3% is 11 deviations from that.
    - With cycles:p, 7.8% of denormals' 4,600 chains is cut. 10% is 5.6 deviations from that.
    - None of 75,000 chains was wrong, so the rate is under 4e-5. Four in 1,900 then have a chance of 1e-6.
    """
    grades = grader().grade(read_chains(recording))
    print(grades)
    assert grades.total() >= 1000
    assert grades.percent("complete") >= TARGETS[event]
    assert grades.percent("wrong") <= 0.2
