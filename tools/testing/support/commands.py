# SPDX-License-Identifier: GPL-2.0
"""Running commands on this machine and in the lab. A crash or a hang fails the test, whatever it expects."""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pytest

from lab.build import ROOT

from .build import need

Word = str | int | Path


@dataclass
class Result:
    """How a command ended. `status`, `out` and `err` are as it left them; the methods assert, and return the result."""
    command: str
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def out(self) -> str:
        return self.stdout.decode(errors="replace")

    @property
    def err(self) -> str:
        return self.stderr.decode(errors="replace")

    @property
    def text(self) -> str:
        return self.out + self.err

    def __str__(self) -> str:
        return f"$ {self.command}\n{self.out[-3000:]}{self.err[-3000:]}(status {self.status})"

    def did_not_crash(self) -> "Result":
        # A shell reports signal N as 128 + N. perf's usage errors are 129, and its other errors 256 - errno.
        assert self.status >= 0 and self.status not in range(130, 160), f"killed by a signal: {self}"
        return self

    def says(self, *patterns: str) -> "Result":
        """Each regular expression matches in the output or the errors, with ^ and $ at each line."""
        for pattern in patterns:
            assert re.search(pattern, self.did_not_crash().text, re.MULTILINE), f"nothing matches {pattern!r} in {self}"
        return self

    def does_not_say(self, *patterns: str) -> "Result":
        for pattern in patterns:
            assert not re.search(pattern, self.did_not_crash().text, re.MULTILINE), f"{pattern!r} matches in {self}"
        return self

    def succeeded(self) -> "Result":
        assert self.status == 0, str(self)
        return self

    def refused(self, reason: str, *more: str) -> "Result":
        """The command failed, and said why."""
        assert self.status != 0, f"no failure: {self}"
        return self.says(reason, *more)


def run(*words: Word, check: bool = True, stdin: bytes | None = None, env: Mapping[str, Word] | None = None,
        cwd: Word | None = None, timeout: float = 900) -> Result:
    """Runs a command, which must succeed unless `check` is false. `stdin` is piped to it; `env` is added to ours."""
    command = [str(word) for word in words]
    done = subprocess.run(command, input=stdin, stdin=subprocess.DEVNULL if stdin is None else None,
                          env=os.environ | {name: str(value) for name, value in (env or {}).items()},
                          cwd=None if cwd is None else str(cwd), capture_output=True, timeout=timeout)
    result = Result(shlex.join(command), done.returncode, done.stdout, done.stderr).did_not_crash()
    return result.succeeded() if check else result


def perf(*words: Word, check: bool = True, stdin: bytes | None = None, env: Mapping[str, Word] | None = None) -> Result:
    """Runs our perf for this machine."""
    return run(need("perf")["PERF"], *words, check=check, stdin=stdin, env=env, timeout=300)


def require_event(event: str = "page-faults:u") -> None:
    """Skips the test if this machine does not let its user open the event. Any other error fails it."""
    probe = perf("stat", "-e", event, "true", check=False)
    if probe.status != 0:
        probe.says("perf_event_paranoid|[Pp]ermission|not permitted|not implemented|No such|unknown tracepoint|tracing")
        pytest.skip(f"{event} cannot be opened here")


def lab(guest: str, *words: Word, check: bool = True, stdin: bytes | None = None, cwd: Word | None = None) -> Result:
    """Runs scripts/lab, which has a time limit of its own: lab("alpha", "--user", "--", "perf", "list")."""
    need(*{"alpha": ("alpha-qemu", "alpha-kernel", "alpha-root"), "nvme": ("nvme-guest", "perf")}[guest])
    return run(ROOT / "scripts/lab", guest, *words, check=check, stdin=stdin, cwd=cwd, timeout=86400)


def run_each(guest: str, commands: Mapping[str, str], *options: Word) -> dict[str, Result]:
    """Runs named lines of shell in turn, in one boot of a guest and in the current folder. Returns their results."""
    folder = Path("results")
    folder.mkdir(exist_ok=True)
    script = "".join(f"sh -c {shlex.quote(command)} </dev/null >results/{i}.out 2>results/{i}.err; echo $?\n"
                     for i, command in enumerate(commands.values()))
    statuses = lab(guest, *options, "--", "sh", "-c", script).out.split()
    return {name: Result(command, int(status), (folder / f"{i}.out").read_bytes(), (folder / f"{i}.err").read_bytes())
            for i, ((name, command), status) in enumerate(zip(commands.items(), statuses, strict=True))}
