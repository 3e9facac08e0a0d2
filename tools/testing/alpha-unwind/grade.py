# SPDX-License-Identifier: GPL-2.0
"""Says how many call chains of a recording are complete, cut or wrong, going by the programs' code.

A chain is wrong if one of its callers has no call at that address which can lead to the callee:
directly, by tail calls, or through a pointer to a function whose address is taken. Otherwise it is
complete if it reaches the start of the program or thread, and cut if not.
"""

import argparse
import collections
import functools
import pathlib
import re
import sys
from typing import Iterable, NamedTuple, Optional

from binary import Binary, Target, is_call

KERNEL_START = 1 << 63
# The start of a program, or of a thread after clone(), is a few instructions of assembly.
START_SIZE = 256
FRAME = re.compile(r"^\s*([0-9a-f]+) \((.*?)(?:\+0x([0-9a-f]+))?\)$", re.MULTILINE)


class Function(NamedTuple):
    binary: Binary
    code: range


class Frame(NamedTuple):
    binary: Optional[Binary]
    address: int

    def __str__(self) -> str:
        if not self.binary:
            return f"{self.address:#x}"
        start = self.binary.function(self.address).start
        name = self.binary.names.get(start, f"{self.binary.name}:{start:#x}")
        return f"{name}+{self.address - start:#x}"


class Grades(collections.Counter[tuple[str, str]]):
    """The number of chains for each grade and reason."""

    def percent(self, grade: str) -> float:
        return 100 * sum(count for (each, _), count in self.items() if each == grade) / self.total()

    def __str__(self) -> str:
        shares = "".join(f", {self.percent(grade):.2f}% {grade}" for grade in ("complete", "cut", "wrong"))
        # Wrong chains are listed before cut ones, and the commonest first.
        faults = sorted(((grade, count, why) for (grade, why), count in self.items() if why), reverse=True)
        return f"{self.total()} samples{shares}" + "".join(f"\n{count:6} {grade}: {why}" for grade, count, why in faults[:20])


class Grader:
    def __init__(self, vmlinux: pathlib.Path, folders: list[pathlib.Path]) -> None:
        self.kernel = Binary(vmlinux)
        self.entry_code = range(self.kernel.address_of("entInt"), self.kernel.address_of("__save_fpu"))
        self.folders = folders
        self.exports: dict[str, list[Function]] = collections.defaultdict(list)

    @functools.cache
    def load(self, name: str) -> Optional[Binary]:
        for folder in self.folders:
            if (folder / name).is_file():
                binary = Binary(folder / name)
                for symbol in binary.exports:
                    self.exports[symbol.name].append(Function(binary, binary.function(symbol.address)))
                self.callees.cache_clear()
                return binary
        return None

    @functools.cache
    def frame(self, address: str, path: str, offset: str) -> Frame:
        binary: Optional[Binary] = self.kernel
        place = int(address, 16)
        if place < KERNEL_START:
            binary = self.load(pathlib.Path(path).name)
            place = binary.address_at(int(offset, 16)) if binary and offset else place
        return Frame(binary if binary and place in binary.code else None, place)

    def read_chains(self, text: str) -> list[list[Frame]]:
        samples = (FRAME.findall(sample) for sample in text.split("\n\n"))
        return [[self.frame(*row) for row in rows] for rows in samples if rows]

    def follow(self, binary: Binary, targets: Iterable[Target]) -> set[Optional[Function]]:
        """The functions that these lead to, with their tail calls. None stands for a pointer."""
        found: set[Optional[Function]] = set()
        pending = [(binary, target) for target in targets]
        while pending:
            binary, target = pending.pop()
            if target is None:
                found.add(None)
                continue
            here = [Function(binary, binary.function(target))] if isinstance(target, int) else self.exports[target]
            for function in set(here) - found:
                found.add(function)
                pending += ((function.binary, to) for to in function.binary.exits(function.code))
        return found

    @functools.cache
    def callees(self, binary: Binary, call: int) -> set[Optional[Function]]:
        return self.follow(binary, [binary.target(call)])

    @functools.cache
    def pointed_to(self, binary: Binary) -> set[Optional[Function]]:
        return self.follow(binary, set(binary.taken_addresses()))

    def may_call(self, binary: Binary, call: int, callee: Function) -> bool:
        if not is_call(binary.code.get(call, 0)):
            return False
        callees = self.callees(binary, call)
        if callee in callees:
            return True
        # The first call of a dynamic symbol goes through the PLT, to the dynamic linker.
        plt = callee.binary.named.get(".plt")
        binding = callee.binary.name.startswith("ld-") or bool(plt and plt.address == callee.code.start)
        if binding and isinstance(binary.target(call), str):
            return True
        return None in callees and callee in self.pointed_to(callee.binary)

    @functools.cache
    def is_right(self, callee: Frame, caller: Frame) -> bool:
        # An interrupt may come anywhere.
        if callee.address in self.entry_code:
            return True
        if not callee.binary or not caller.binary:
            return False
        function = Function(callee.binary, callee.binary.function(callee.address))
        if caller.address in self.entry_code:
            return function in self.pointed_to(self.kernel)
        # A chain holds a return address or the call's own. perf names the function that this is in.
        calls = (at for at in (caller.address - 4, caller.address) if at in caller.binary.function(caller.address))
        return any(self.may_call(caller.binary, call, function) for call in calls)

    @staticmethod
    def is_start(frame: Frame) -> bool:
        if not frame.binary:
            return False
        if frame.binary.name.startswith("libc."):
            return 0 <= frame.address - frame.binary.address_of("clone") < START_SIZE
        if frame.binary.name.startswith("ld-"):
            return 0 <= frame.address - frame.binary.entry < START_SIZE
        return frame.binary.entry in frame.binary.function(frame.address)

    def grade_chain(self, chain: list[Frame]) -> tuple[str, str]:
        """The grade, and the frames that decide it."""
        kernel = [frame for frame in chain if frame.address >= KERNEL_START]
        user = chain[len(kernel):]
        for part in (kernel, user):
            for callee, caller in zip(part, part[1:]):
                if not self.is_right(callee, caller):
                    return "wrong", f"{caller} does not call {callee}"
        if kernel and kernel[-1].address not in self.entry_code:
            return "cut", f"after {len(kernel)} frames, at {kernel[-1]}"
        if not user or not self.is_start(user[-1]):
            return "cut", f"after {len(chain)} frames, at {chain[-1]}"
        return "complete", ""

    def grade(self, chains: Iterable[list[Frame]]) -> Grades:
        return Grades(map(self.grade_chain, chains))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vmlinux", type=pathlib.Path, required=True)
    parser.add_argument("--files", type=pathlib.Path, action="append", required=True, help="a folder of binaries")
    parser.add_argument("chains", type=pathlib.Path, nargs="+", help='output of "perf script -F ip,dso,dsoff"')
    arguments = parser.parse_args()
    grader = Grader(arguments.vmlinux, arguments.files)
    for path in arguments.chains:
        if not (chains := grader.read_chains(path.read_text())):
            sys.exit(f"{path} has no call chains")
        print(f"{path.stem}: {grader.grade(chains)}")
