# SPDX-License-Identifier: GPL-2.0
"""grade.py VMLINUX < SAMPLES: says how many call chains of call-tree are complete, cut or wrong.

SAMPLES is the output of "perf script -F ip,sym,dso". User frames are held against callers.txt,
and kernel frames against the calls in VMLINUX's code.
"""

import bisect
import collections
import functools
import pathlib
import struct
import sys
from typing import Iterator, NamedTuple, Optional

KERNEL_START = 1 << 63
BR, BSR, JUMP, PV, ZERO = 0x30, 0x34, 0x1A, 27, 31


class Frame(NamedTuple):
    address: int
    function: str


class Kernel:
    """The code and the function symbols of a vmlinux."""

    def __init__(self, path: str) -> None:
        self.image = pathlib.Path(path).read_bytes()
        (table,) = struct.unpack_from("<Q", self.image, 0x28)
        (count,) = struct.unpack_from("<H", self.image, 0x3C)
        sections = [struct.unpack_from("<IIQQQQI", self.image, table + 64 * i) for i in range(count)]
        self.file_offset = sections[1][4] - sections[1][3]
        *_, offset, size, names = next(section for section in sections if section[1] == 2)
        self.symbols = {
            value: self.image[(start := sections[names][4] + name) : self.image.index(0, start)]
            for name, _, _, section, value, _ in struct.iter_unpack(
                "<IBBHQQ", self.image[offset : offset + size]
            )
            if section == 1 and name
        }
        self.starts = sorted(self.symbols)
        address = {name: value for value, name in self.symbols.items()}
        self.entry_code = range(address[b"entInt"], address[b"__save_fpu"])

    def function(self, address: int) -> range:
        index = bisect.bisect(self.starts, address)
        return range(self.starts[index - 1], self.starts[min(index, len(self.starts) - 1)], 4)

    def insn(self, address: int) -> int:
        return int(struct.unpack_from("<I", self.image, address + self.file_offset)[0])

    def targets(self, address: int) -> Optional[list[int]]:
        """Where a call or branch may lead; None if anywhere. A jump's hint has 16 bits of that."""
        insn = self.insn(address)
        if insn >> 26 >= BR:
            return [address + 4 + ((insn & 0x1FFFFF ^ 0x100000) - 0x100000) * 4]
        if not insn & 0x3FFF:
            return None
        low = (address + 4 + (insn & 0x3FFF) * 4) & 0xFFFF
        return [start for start in self.starts if start & 0xFFFF == low] or None

    def exits(self, function: range) -> Iterator[int]:
        for address in function:
            insn = self.insn(address)
            if insn >> 26 >= BR and insn >> 26 != BSR or insn >> 16 == JUMP << 10 | ZERO << 5 | PV:
                yield address

    @functools.cache
    def may_call(self, call: int, callee: range) -> bool:
        """Whether the instruction at call leads to callee, at once or by tail calls."""
        if self.insn(call) >> 26 not in (BSR, JUMP):
            return False
        pending = [call]
        seen: set[range] = set()
        while pending:
            targets = self.targets(pending.pop())
            if targets is None:
                return True
            for function in set(map(self.function, targets)) - seen:
                seen.add(function)
                pending += self.exits(function)
        return callee in seen

    def is_right(self, chain: list[Frame]) -> bool:
        for callee, caller in zip(chain, chain[1:]):
            # An interrupt may come anywhere, and entry code calls through a table.
            if callee.address in self.entry_code or caller.address in self.entry_code:
                continue
            inside = callee.address if callee is chain[0] else callee.address - 4
            functions = {self.function(inside), self.function(callee.address)}
            if not any(self.may_call(caller.address - 4, function) for function in functions):
                return False
        return True


def read_calls() -> set[tuple[str, str]]:
    lines = pathlib.Path(__file__).with_name("callers.txt").read_text().splitlines()
    rows = [line.split() for line in lines if not line.startswith("#")]
    return {(row[0], callee) for row in rows for callee in row[1:]}


def read_chains(text: str) -> Iterator[list[Frame]]:
    for sample in text.split("\n\n"):
        rows = [line.split() for line in sample.splitlines() if line.strip()]
        if rows:
            yield [Frame(int(r[0], 16), "libc" if "/libc.so" in r[-1] else r[1]) for r in rows]


def grade(chain: list[Frame], calls: set[tuple[str, str]], kernel: Kernel) -> str:
    inner = [frame for frame in chain if frame.address >= KERNEL_START]
    user = [frame.function for frame in chain[len(inner) :]]
    if not kernel.is_right(inner) or not calls.issuperset(zip(user[1:], user)):
        return "wrong"
    if user[-1:] != ["_start"] or inner and inner[-1].address not in kernel.entry_code:
        return "cut"
    return "complete" if "main" in user else "wrong"


def main() -> None:
    kernel, calls = Kernel(sys.argv[1]), read_calls()
    chains = list(read_chains(sys.stdin.read()))
    # The tree begins after exec and the dynamic linker, and ends before exit.
    working = [
        index
        for index, chain in enumerate(chains)
        if any(frame.function in ("user_work", "system_work") for frame in chain)
    ]
    if not working:
        sys.exit("no call chain passes through the tree")
    chains = chains[working[0] : working[-1] + 1]
    grades = [grade(chain, calls, kernel) for chain in chains]
    counts = collections.Counter(grades)
    shares = (f"{100 * counts[name] / len(chains):.2f}% {name}" for name in ("complete", "cut", "wrong"))
    print(f"{len(chains)} samples:", ", ".join(shares))
    faults = collections.Counter(
        f"{name}: " + " < ".join(frame.function for frame in chain)
        for name, chain in zip(grades, chains)
        if name != "complete"
    )
    for fault, count in sorted(faults.items(), key=lambda item: (item[0][0] != "w", -item[1]))[:20]:
        print(f"{count:6} {fault}")


if __name__ == "__main__":
    main()
