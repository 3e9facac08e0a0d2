# SPDX-License-Identifier: GPL-2.0
"""drive.py PATTERN COMMAND...: runs perf top on a terminal, as a person would.

Waits for a screen that matches PATTERN, asks for the help, goes back to the table, and quits.
Prints the last table.
"""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import sys
import termios
import time

CLEAR = "\x1b[H\x1b[2J"
PATIENCE = 300


class Terminal:
    def __init__(self, command):
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 30, 120, 0, 0))
            os.execvpe(command[0], command, {**os.environ, "TERM": "xterm"})
        self.text = ""
        self.deadline = time.monotonic() + PATIENCE

    def read(self):
        if not select.select([self.fd], [], [], max(0, self.deadline - time.monotonic()))[0]:
            os.kill(self.pid, signal.SIGTERM)
            return False
        try:
            data = os.read(self.fd, 65536)
        except OSError:
            return False
        self.text += data.decode(errors="replace").replace("\r", "")
        return bool(data)

    def wait_for(self, pattern, whole_screen):
        while True:
            screens = self.text.split(CLEAR)
            for screen in screens[:-1] if whole_screen else screens:
                screen = re.sub(r"\x1b\[[0-9;]*m", "", screen)
                if re.search(pattern, screen):
                    self.text = ""
                    return screen
            if not self.read():
                sys.exit(f"no screen matched {pattern!r}; the last were:\n{self.text[-4000:]}")

    def press(self, keys):
        os.write(self.fd, keys.encode())

    def status(self):
        while self.read():
            pass
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


terminal = Terminal(sys.argv[2:])
terminal.wait_for(sys.argv[1], whole_screen=True)
terminal.press("h")
terminal.wait_for("Mapped keys(?s:.*)selection", whole_screen=False)
terminal.press(" ")
print(terminal.wait_for(sys.argv[1], whole_screen=True).strip("\n"))
terminal.press("q")
sys.exit(terminal.status())
