# SPDX-License-Identifier: GPL-2.0
"""cpu_time.py ROUNDS COMMAND [::: COMMAND]...: a line for each round, with the CPU time
of each command in microseconds. The commands take turns, so that a change of load meets them all."""

import itertools
import os
import sys


def cpu_time(command: list[str]) -> float:
    """User and system time of one run, with its threads and children."""
    no_output = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    _, status, usage = os.wait4(
        os.posix_spawnp(command[0], command, os.environ, file_actions=no_output), 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return float(usage.ru_utime + usage.ru_stime) * 1e6


def main() -> None:
    commands = [list(words) for is_gap, words in itertools.groupby(sys.argv[2:], ":::".__eq__)
                if not is_gap]
    rounds = [[cpu_time(command) for command in commands] for _ in range(1 + int(sys.argv[1]))]
    # The first round warms the caches.
    for times in rounds[1:]:
        print(*(round(time) for time in times))


if __name__ == "__main__":
    main()
