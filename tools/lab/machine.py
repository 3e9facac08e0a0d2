# SPDX-License-Identifier: GPL-2.0
"""What all machines share: their common options, and who the guest runs as."""

import abc
import argparse
import os
import re
import subprocess
import sys
from collections.abc import Callable
from typing import NoReturn

from .guest import Job, run_guest

COMMAND_NAME = os.environ.get("LAB_NAME", "scripts/lab")


def fail(message: str) -> NoReturn:
    sys.exit(f"perf-extras: {message}")


def matching(pattern: str, description: str) -> Callable[[str], str]:
    """The type of an option whose value must match a regular expression."""
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise argparse.ArgumentTypeError(f"takes {description}, not '{value}'")
        return value
    return check


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        fail(f"{re.sub(r'^argument (.*?):', lambda found: found[1], message)}; see {self.prog} --help")


class Machine(abc.ABC):
    """A kind of guest. A subclass adds its options, and gives the command that starts its QEMU."""

    # The end of its help.
    notes = ""

    def __init__(self, name: str, words: list[str]) -> None:
        parser = Parser(prog=f"{COMMAND_NAME} {name}", usage="%(prog)s [options] [-- COMMAND...]", allow_abbrev=False,
                        description="Runs COMMAND, or a shell, in the current folder, which the guest shares.",
                        epilog=self.notes + "The exit status is COMMAND's; 124 if the time ran out; 125 if the guest failed.",
                        formatter_class=argparse.RawDescriptionHelpFormatter)
        parser.add_argument("--cpus", metavar="N", type=matching("[1-4]", "1 to 4"), default="2", help="1 to 4 processors (2)")
        parser.add_argument("--timeout", metavar="SECONDS", type=matching(r"\d+(\.\d+)?s?", "a number of seconds"),
                            help="end the run after this long; 0 for never (600, or never at a terminal)")
        parser.add_argument("--user", action="store_true", help="run as an ordinary user, not as root")
        parser.add_argument("--console", metavar="FILE", type=argparse.FileType("wb"), help="keep the kernel's console log")
        self.add_options(parser)
        parser.add_argument("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
        self.options = parser.parse_args(words)
        command = self.options.command
        self.job = Job(command[1:] if command[:1] == ["--"] else command, console=self.options.console,
                       timeout=self.options.timeout and float(self.options.timeout.rstrip("s")))

    @abc.abstractmethod
    def add_options(self, parser: Parser) -> None:
        """Adds the options of this machine alone."""

    @abc.abstractmethod
    def qemu_command(self) -> list[str]:
        """Builds the machine. The console, the streams and the shared folders are added to the result."""

    def run(self) -> int:
        qemu = [*self.qemu_command(), "-smp", self.options.cpus]
        if self.options.user:
            self.job.user = (os.geteuid(), os.getegid()) if os.geteuid() else (1000, 1000)
        # The guest and its perf check who owns a file, so our files must look like its user's.
        # Our QEMU sees to that (qemu/owner.h); any other needs a user namespace.
        uid, gid = self.job.user or (0, 0)
        os.environ["LAB_OWNER"] = str(uid)
        unshare = ["unshare", f"--map-user={uid}", f"--map-group={gid}"]
        if uid != os.geteuid() and subprocess.call([*unshare, "true"], stderr=subprocess.DEVNULL) == 0:
            qemu = unshare + qemu
        return run_guest(qemu, self.job)
