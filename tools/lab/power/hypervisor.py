# SPDX-License-Identifier: GPL-2.0
"""hypervisor.py KERNEL INITRD: runs the POWER guest and logs dispatches for it, which QEMU does not.

Entries go into the buffers that the guest's kernel has registered, through file-backed memory.
"""
import json
import mmap
import pathlib
import random
import re
import socket
import struct
import subprocess
import sys
import threading
import time

CPUS = 2
MEMORY = 1 << 30
TIMEOUT_SECONDS = 900
BURSTS, BURST_SIZE = 30, 10
# From LoPAR: the log's geometry, and where the virtual processor area has its index.
LOG_ENTRIES, ENTRY = 85, struct.Struct(">BBHIIIQQQQ")
DTL_INDEX_OFFSET = 536
# perf script prints the CPU, the timebase, the three waits, processor_id and srr0.
PRINTED = re.compile(r"\[(\d+)\] +timebase: (\d+) .*dispatch_time:(\d+), .*enqueue_time:(\d+), "
                     r".*ready_time:(\d+), processor_id: (\d+), .*srr0:(0x\w+)")
# perf dtl top --json prints these of all CPUs together.
TOTAL = re.compile(r'"total": {"dispatches": (\d+), .*?"steal_ticks": (\d+),')

Row = tuple[int, ...]


class Hypervisor:
    def __init__(self) -> None:
        connection = socket.socket(socket.AF_UNIX)
        connection.connect("monitor")
        self.monitor = connection.makefile("rw")
        with open("memory", "r+b") as memory:
            self.memory = mmap.mmap(memory.fileno(), MEMORY)
        self.random = random.Random(1)
        self.qmp("qmp_capabilities")
        self.qmp("migrate-set-capabilities", capabilities=[{"capability": "x-ignore-shared", "state": True}])

    def qmp(self, command: str, **arguments: object) -> str:
        print(json.dumps({"execute": command, "arguments": arguments}), file=self.monitor, flush=True)
        for reply in map(json.loads, self.monitor):
            if "return" in reply:
                return str(reply["return"])
            if "error" in reply:
                sys.exit(f"QEMU refuses {command}: {reply['error']}")
        sys.exit("QEMU has ended")

    def registered_areas(self) -> list[tuple[int, int]]:
        """Each CPU's virtual processor area and log. QEMU shows their addresses only in a migration stream."""
        self.qmp("stop")
        self.qmp("migrate", uri="exec:cat >state.new && mv state.new state")
        state = pathlib.Path("state")
        while "'completed'" not in self.qmp("query-migrate") or not state.exists():
            time.sleep(0.1)
        saved = state.read_bytes()
        state.unlink()
        self.qmp("cont")

        def addresses(section: bytes) -> list[int]:
            found = re.findall(section + b"\0\0\0\1(.{8})", saved, re.DOTALL)
            return [int.from_bytes(address, "big") for address in found]

        return list(zip(addresses(b"spapr_cpu/vpa"), addresses(b"spapr_cpu/vpa/dtl")))

    def log_dispatches(self, cpu: int, area: int, log: int) -> list[Row]:
        registers = self.qmp("human-monitor-command", **{"command-line": "info registers", "cpu-index": cpu})
        found = re.search(r"NIP (\w+).*MSR (\w+).*TB \d+ (\d+)", registers, re.DOTALL)
        if not found:
            sys.exit(f"cannot read these registers:\n{registers}")
        srr0, srr1, now = int(found[1], 16), int(found[2], 16), int(found[3])
        index = struct.unpack_from(">Q", self.memory, area + DTL_INDEX_OFFSET)[0]
        rows: list[Row] = []
        for i in range(BURST_SIZE):
            timebase = now - 1000 * (BURST_SIZE - i)
            processor, *waits = (self.random.randrange(300) for _ in range(4))
            ENTRY.pack_into(self.memory, log + (index + i) % LOG_ENTRIES * ENTRY.size,
                            7, 4, processor, *waits, timebase, 0, srr0, srr1)
            rows.append((cpu, timebase, *waits, processor, srr0))
        struct.pack_into(">Q", self.memory, area + DTL_INDEX_OFFSET, index + BURST_SIZE)
        return rows

    def inject(self) -> list[Row]:
        rows = []
        # A perf that was started in the background may not have turned the logs on yet.
        while len(areas := self.registered_areas()) < CPUS:
            time.sleep(0.5)
        for _ in range(BURSTS):
            time.sleep(0.1)
            self.qmp("stop")
            for cpu, (area, log) in enumerate(areas):
                rows += self.log_dispatches(cpu, area, log)
            self.qmp("cont")
        return rows


def run_job(guest: "subprocess.Popen[str]") -> bool:
    """Follows the @ lines of the guest's init. Returns whether perf read back all that was logged, and passed each check."""
    assert guest.stdin and guest.stdout
    injected: list[Row] = []
    hypervisor, read, matches = None, [], []
    totals, done = [0, 0], False
    for line in map(str.rstrip, guest.stdout):
        if entry := PRINTED.search(line):
            read.append(tuple(int(field, 16 if "x" in field else 10) for field in entry.groups()))
        elif total := TOTAL.search(line):
            totals = [totals[0] + int(total[1]), totals[1] + int(total[2])]
        elif line == "@total":
            logged = [len(injected), sum(row[2] + row[3] for row in injected)]
            matches.append(totals == logged)
            print(f"dispatches and stolen ticks: {logged} logged, {totals} in perf dtl top")
        elif line.startswith(("@passed ", "@failed ")):
            matches.append(line.startswith("@passed "))
            print(line[1:], flush=True)
        elif line == "@inject":
            hypervisor = hypervisor or Hypervisor()
            injected, read = hypervisor.inject(), []
            print(file=guest.stdin, flush=True)
        elif line == "@compare":
            matches.append(len(injected) == CPUS * BURSTS * BURST_SIZE and sorted(read) == sorted(injected))
            print(f"{len(injected)} entries logged, {len(read)} read back: {'same' if matches[-1] else 'DIFFERENT'}")
        elif line == "@done":
            # What follows crashes the kernel on purpose, and is only shown.
            done = True
        else:
            print(line, flush=True)
    return done and bool(matches) and all(matches)


def main(kernel: str, initrd: str) -> int:
    command = [
        "qemu-system-ppc64", "-nodefaults", "-display", "none", "-serial", "stdio", "-no-reboot", "-cpu", "power9",
        "-M", "pseries,x-vof=on,cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken,cap-ccf-assist=off,memory-backend=ram",
        "-object", f"memory-backend-file,id=ram,size={MEMORY},mem-path=memory,share=on", "-m", f"{MEMORY >> 20}",
        "-smp", str(CPUS), "-qmp", "unix:monitor,server=on,wait=off",
        "-kernel", kernel, "-initrd", initrd, "-append", "console=hvc0 quiet oops=panic panic=-1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, errors="replace") as guest:
        timer = threading.Timer(TIMEOUT_SECONDS, guest.kill)
        timer.start()
        try:
            return 0 if run_job(guest) else 1
        finally:
            timer.cancel()
            guest.kill()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
