# SPDX-License-Identifier: GPL-2.0
"""Runs QEMU: hands the guest its job, passes its streams and exit status through,
and watches its console. job.sh is the other end."""

import contextlib
import ctypes
import os
import queue
import re
import select
import shlex
import signal
import socket
import stat
import subprocess
import sys
import tempfile
import termios
import threading
import time
import tty
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

TIMED_OUT = 124
GUEST_FAILED = 125
DEFAULT_TIMEOUT = 600
PR_SET_PDEATHSIG = 1

# Follows the command's last output on each stream, with three digits of exit status. It is the same in
# every run, since the guest's work must be.
END_MARK = "\x1e\x1flab-end-6f1c93d07be2a548"

KERNEL_TROUBLE = re.compile(
    rb"Kernel panic|Oops|WARNING:|BUG:|kernel BUG|Unable to handle kernel|pc = \[<"
    rb"|[Mm]achine [Cc]heck:|rcu.*(detected|self-detected) stall|blocked for more than")


@dataclass
class Job:
    """What the guest is to run, and how."""
    command: list[str]
    console: BinaryIO | None
    # Seconds, or 0 for no limit. None is the default, which depends on whether there is a terminal.
    timeout: float | None
    # The uid and gid of an ordinary user.
    user: tuple[int, int] | None = None
    # This file's folder is shared too, read-only.
    kernel: str = ""


class Outcome(NamedTuple):
    """How a stream, or the whole run, ended."""
    status: int
    trouble: str = ""


class Guest:
    """One run of QEMU. Threads move the data, and report to `outcomes`."""

    def __init__(self, job_folder: str) -> None:
        self.job_folder = job_folder
        self.arguments = ["-nodefaults", "-display", "none", "-no-reboot",
                          *share("folder", os.getcwd(), writable=True), *share("job", job_folder),
                          "-device", "virtio-serial-pci,max_ports=6"]
        self.our_ends: list[socket.socket] = []
        self.qemu_ends: list[socket.socket] = []
        self.outcomes: queue.Queue[Outcome] = queue.Queue()
        self.console = bytearray()
        self.open_streams = 0

    def channel(self, name: str, *attachment: str) -> socket.socket:
        """Adds a character device: a named virtio port, unless `attachment` says otherwise."""
        ours, theirs = socket.socketpair()
        self.our_ends.append(ours)
        self.qemu_ends.append(theirs)
        self.arguments += ["-chardev", f"socket,id={name},fd={theirs.fileno()}"]
        self.arguments += attachment or ("-device", f"virtserialport,chardev={name},name={name}")
        return ours

    def give_file(self, name: str, chunks: Iterable[bytes]) -> None:
        """Unlike what comes through a port, a file is there at the same moment of every run."""
        with open(os.path.join(self.job_folder, name), "wb") as file:
            file.writelines(chunks)

    def pass_output(self, source: socket.socket, target: int) -> None:
        """Copies a stream of the command's up to the end mark."""
        mark, held = END_MARK.encode(), b""
        try:
            while data := source.recv(65536):
                text, found, status = (held + data).partition(mark)
                start = text.rfind(mark[:1])
                if not found and start >= 0 and mark.startswith(text[start:]):
                    text, found = text[:start], text[start:]
                held = found + status
                while text:
                    text = text[os.write(target, text):]
                if len(status) >= 3:
                    self.outcomes.put(Outcome(int(status[:3])))
                    return
        except ConnectionResetError:
            pass
        except BrokenPipeError:
            for _ in range(self.open_streams):
                self.outcomes.put(Outcome(128 + signal.SIGPIPE))
        except OSError as error:
            self.outcomes.put(Outcome(GUEST_FAILED, f"cannot write the output: {error.strerror}"))

    def watch_console(self, source: socket.socket) -> None:
        """Keeps the console log, and ends the run soon after the kernel reports trouble."""
        reported = False
        with contextlib.suppress(ConnectionResetError):
            while data := source.recv(65536):
                line_start = self.console.rfind(b"\n") + 1
                self.console += data
                if not reported and KERNEL_TROUBLE.search(self.console, line_start):
                    reported = True
                    # A moment for the rest of the report.
                    start(lambda: self.report_later(Outcome(GUEST_FAILED, "the kernel failed")))

    def report_later(self, outcome: Outcome) -> None:
        time.sleep(1)
        self.outcomes.put(outcome)

    def connect_streams(self, terminal: bool) -> None:
        if terminal:
            screen = self.channel("terminal", "-device", "virtconsole,chardev=terminal")
            self.open_streams = 1
            start(lambda: self.pass_output(screen, 1))
            start(lambda: type_into(screen))
        else:
            stdout, stderr = self.channel("stdout"), self.channel("stderr")
            self.open_streams = 2
            # Reading a terminal would stop a run in the background.
            if os.isatty(0):
                self.give_file("stdin", [])
            elif input_is_complete():
                self.give_file("stdin", read_input())
            else:
                stdin = self.channel("stdin")
                start(lambda: send(stdin, read_input()))
            start(lambda: self.pass_output(stdout, 1))
            start(lambda: self.pass_output(stderr, 2))

    def await_outcome(self, timeout: float) -> Outcome:
        deadline = time.monotonic() + timeout
        try:
            for _ in range(self.open_streams):
                outcome = self.outcomes.get(
                    timeout=max(deadline - time.monotonic(), 0) if timeout else None)
                if outcome.trouble:
                    break
            return outcome
        except queue.Empty:
            return Outcome(TIMED_OUT, f"no end after {timeout:g} seconds (see --timeout)")

    def run(self, qemu: list[str], job: str, timeout: float) -> Outcome:
        self.give_file("variables", [os.fsencode(job)])
        serial = self.channel("console", "-serial", "chardev:console")
        libc = ctypes.CDLL(None)
        process = subprocess.Popen(
            qemu + self.arguments, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, pass_fds=[end.fileno() for end in self.qemu_ends],
            start_new_session=True, preexec_fn=lambda: libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL))
        for end in self.qemu_ends:
            end.close()
        messages: list[str] = []

        def await_qemu() -> None:
            messages.extend(process.communicate()[0].decode(errors="replace").splitlines())
            how = (f"QEMU died of {signal.Signals(-process.returncode).name}"
                   if process.returncode < 0 else "the machine stopped")
            self.outcomes.put(Outcome(GUEST_FAILED, how + " before the command ended"))

        watchers = [start(lambda: self.watch_console(serial)), start(await_qemu)]
        outcome = self.await_outcome(timeout)
        process.terminate()
        # QEMU may be waiting to write output that nobody will read.
        for end in self.our_ends:
            end.shutdown(socket.SHUT_RD)
        watchers[1].join(30)
        process.kill()
        for watcher in watchers:
            watcher.join()

        if KERNEL_TROUBLE.search(self.console):
            outcome = Outcome(GUEST_FAILED, "the guest's kernel reported a panic, oops or warning")
        if process.returncode > 0 or outcome.trouble:
            said = [line for line in messages if "terminating on signal" not in line]
            trouble = "\n".join([outcome.trouble or "QEMU failed", *said])
            outcome = Outcome(outcome.status if outcome.trouble else GUEST_FAILED, trouble)
        return outcome


def start(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


def share(tag: str, folder: str, writable: bool = False) -> list[str]:
    """QEMU's arguments for a folder that the guest can mount."""
    return ["-fsdev", f"local,id={tag},security_model=none,multidevs=remap,"
            f"readonly={'off' if writable else 'on'},path={folder.replace(',', ',,')}",
            "-device", f"virtio-9p-pci,fsdev={tag},mount_tag={tag}"]


def input_is_complete() -> bool:
    """Whether standard input is a file, /dev/null, or a pipe whose writer has finished."""
    poll = select.poll()
    poll.register(0, 0)
    if poll.poll(0):
        return True
    source = os.fstat(0)
    return stat.S_ISREG(source.st_mode) or os.path.samestat(source, os.stat(os.devnull))


def read_input() -> Iterator[bytes]:
    with contextlib.suppress(OSError):
        while data := os.read(0, 65536):
            yield data


def send(target: socket.socket, chunks: Iterator[bytes]) -> None:
    """Sends to a port once the guest has opened it, and then its end of file."""
    with contextlib.suppress(OSError):
        target.recv(1)
        for chunk in chunks:
            target.sendall(chunk)
        target.shutdown(socket.SHUT_WR)
        # Closing the socket would make QEMU drop what the guest has yet to read.
        target.recv(1)


def type_into(screen: socket.socket) -> None:
    with contextlib.suppress(OSError):
        for keys in read_input():
            screen.sendall(keys)


def describe_job(job: Job, terminal: bool) -> str:
    """The shell variables that job.sh reads."""
    uid, gid = job.user or ("", "")
    size = os.get_terminal_size(1) if terminal else None
    variables = {
        "JOB_FOLDER": os.getcwd(),
        "JOB_COMMAND": shlex.join(job.command or ["sh"]),
        "JOB_UID": uid,
        "JOB_GID": gid,
        "JOB_KERNEL": os.path.basename(job.kernel),
        "JOB_TERMINAL": f"{size.lines or 24}x{size.columns or 80}" if size else "",
        "JOB_END": END_MARK,
        "TERM": os.environ.get("TERM", "dumb"),
    }
    return "".join(f"{name}={shlex.quote(str(value))}\n" for name, value in variables.items())


@contextlib.contextmanager
def raw_terminal(wanted: bool) -> Iterator[None]:
    if not wanted:
        yield
        return
    settings = termios.tcgetattr(0)
    tty.setraw(0)
    try:
        yield
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, settings)


def at_terminal() -> bool:
    """Whether a person can type to the command: both ends are a terminal that we own."""
    try:
        return os.isatty(1) and os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False


def run_guest(qemu: list[str], job: Job) -> int:
    """Returns the job's exit status, or TIMED_OUT or GUEST_FAILED."""
    terminal = at_terminal()
    timeout = (0 if terminal else DEFAULT_TIMEOUT) if job.timeout is None else job.timeout
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))

    with tempfile.TemporaryDirectory(prefix="perf-extras.") as job_folder, raw_terminal(terminal):
        guest = Guest(job_folder)
        if job.kernel:
            guest.arguments += share("kernel", os.path.dirname(job.kernel))
        guest.connect_streams(terminal)
        outcome = guest.run(qemu, describe_job(job, terminal), timeout)

    if job.console:
        job.console.write(guest.console)
        job.console.close()
    if outcome.trouble:
        log = guest.console.decode(errors="replace").replace("\r", "")
        print(f"--- console log ---\n{log}--- end of console log ---\n" if log else "",
              f"perf-extras: lab: {outcome.trouble}", sep="", file=sys.stderr)
    return outcome.status
