# SPDX-License-Identifier: GPL-2.0
"""The functions of an ELF file for Alpha, and the calls and branches between them.

Functions are found by the symbol and unwind tables, which the kernel's unwinder never reads.
"""

import bisect
import functools
import pathlib
import struct
from typing import Iterator, NamedTuple, Union

LDA, LDAH, JUMP, LDQ, BR, BSR = 0x08, 0x09, 0x1A, 0x29, 0x30, 0x34
RA, PV, GP, ZERO = 26, 27, 29, 31
PADDING = (0x2FFE0000, 0x47FF041F, 0x5FFF041F)
SHT_SYMTAB, SHT_RELA, SHT_NOBITS, SHT_DYNSYM = 2, 4, 8, 11
SHF_ALLOC, SHF_EXECINSTR = 2, 4
STT_FUNC = 2
PT_LOAD = 1

# Where control goes: an address in this file, a dynamic symbol, or None for a function pointer.
Target = Union[int, str, None]


class Section(NamedTuple):
    name: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int


class Symbol(NamedTuple):
    name: str
    address: int
    size: int
    type: int
    section: int


def fields(insn: int) -> tuple[int, int, int]:
    """The opcode, Ra and Rb."""
    return insn >> 26, insn >> 21 & 31, insn >> 16 & 31


def signed(value: int, bits: int) -> int:
    sign = 1 << bits - 1
    return (value & 2 * sign - 1 ^ sign) - sign


def is_call(insn: int) -> bool:
    op, link, _ = fields(insn)
    return op in (BSR, JUMP) and link != ZERO


def branch_target(address: int, insn: int) -> int:
    return address + 4 + 4 * signed(insn, 21)


class Binary:
    def __init__(self, path: pathlib.Path) -> None:
        self.name = path.name
        self.image = path.read_bytes()
        entry, segments, table = struct.unpack_from("<QQQ", self.image, 0x18)
        self.entry: int = entry
        nr_segments, _, nr_sections, names = struct.unpack_from("<HHHH", self.image, 0x38)
        self.segments = [
            struct.unpack_from("<IIQQQQ", self.image, segments + 56 * i) for i in range(nr_segments)
        ]
        self.sections = [
            Section(*struct.unpack_from("<IIQQQQI", self.image, table + 64 * i)) for i in range(nr_sections)
        ]
        self.named = {self.string(names, section.name): section for section in self.sections}
        self.code = {
            section.address + 4 * i: insn
            for section in self.sections
            if section.flags & SHF_EXECINSTR
            for i, insn in enumerate(memoryview(self.contents(section)[:section.size & ~3]).cast("I"))
        }
        loads = {LDAH << 10 | GP << 5 | base for base in (PV, RA, GP)}
        self.gp_loads = sorted(address for address, insn in self.code.items() if insn >> 16 in loads)
        dynamic = self.read_symbols(SHT_DYNSYM)
        self.exports = [symbol for symbol in dynamic if symbol.section and symbol.address in self.code]
        self.symbols = self.exports + [s for s in self.read_symbols(SHT_SYMTAB) if s.address in self.code]
        self.names = {symbol.address: symbol.name for symbol in self.symbols if symbol.name}
        self.relocations: dict[int, Target] = {
            place: dynamic[index].name if index else addend
            for section in self.sections
            if section.type == SHT_RELA and section.flags & SHF_ALLOC
            for place, _, index, addend in struct.iter_unpack("<QIIq", self.contents(section))
        }
        edges = {s.address + end for s in self.sections if s.flags & SHF_EXECINSTR for end in (0, s.size)}
        self.starts = sorted({self.entry, *edges, *self.names, *self.unwind_table()})

    def contents(self, section: Section) -> bytes:
        return self.image[section.offset:section.offset + section.size]

    def string(self, section: int, offset: int) -> str:
        start = self.sections[section].offset + offset
        return self.image[start:self.image.index(0, start)].decode()

    def read_symbols(self, kind: int) -> list[Symbol]:
        return [
            Symbol(self.string(table.link, name), address, size, info & 15, section)
            for table in self.sections
            if table.type == kind
            for name, info, _, section, address, size in struct.iter_unpack("<IBBHQQ", self.contents(table))
        ]

    def unwind_table(self) -> list[int]:
        """The starts of functions, those of a stripped library too."""
        header = self.named.get(".eh_frame_hdr")
        if not header:
            return []
        return [header.address + start for start, _ in struct.iter_unpack("<ii", self.contents(header)[12:])]

    def address_of(self, name: str) -> int:
        return next(symbol.address for symbol in self.symbols if symbol.name == name)

    def address_at(self, offset: int) -> int:
        """Where this offset in the file is linked; 0 if nowhere."""
        for kind, _, start, address, _, size in self.segments:
            if kind == PT_LOAD and start <= offset < start + size:
                return int(address + offset - start)
        return 0

    def function(self, address: int) -> range:
        index = bisect.bisect(self.starts, address)
        return range(self.starts[index - 1], self.starts[min(index, len(self.starts) - 1)], 4)

    def gp_before(self, address: int) -> int:
        """The value that the nearest earlier code gives gp. Neighbours in the file share it."""
        address = self.gp_loads[max(bisect.bisect(self.gp_loads, address) - 1, 0)]
        low = address + 4
        while fields(self.code[low]) != (LDA, GP, GP):
            low += 4
        return address + 65536 * signed(self.code[address], 16) + signed(self.code[low], 16)

    def pointer_at(self, address: int) -> Target:
        if address in self.relocations:
            return self.relocations[address]
        got = self.named[".got"]
        if not got.address <= address < got.address + got.size:
            return None
        return int(struct.unpack_from("<Q", self.image, got.offset + address - got.address)[0])

    def target(self, address: int) -> Target:
        """Where the call, branch or jump at this address leads."""
        op, _, register = fields(self.code[address])
        if op != JUMP:
            return branch_target(address, self.code[address])
        for earlier in range(address - 4, self.function(address).start - 4, -4):
            insn = self.code[earlier]
            op, ra, rb = fields(insn)
            if (op, ra, rb) == (LDQ, register, GP):
                return self.pointer_at(self.gp_before(earlier) + signed(insn, 16))
            written = insn & 31 if 0x10 <= op <= 0x13 else ra
            if op == JUMP or op >= BR or written == register:
                break
        return None

    @functools.cache
    def exits(self, function: range) -> set[Target]:
        """Where a function goes on without a frame of its own: tail calls, and its cold part."""
        found: set[Target] = set()
        last = 0
        for address in function:
            insn = self.code.get(address, 0)
            op, link, register = fields(insn)
            if op >= BR and not is_call(insn):
                found.add(branch_target(address, insn))
            elif (op, link, register) == (JUMP, ZERO, PV) and insn >> 14 & 3 != 2:
                # A switch adds gp to an entry of its table.
                if self.code[address - 4] >> 26 != 0x10:
                    found.add(self.target(address))
            last = last if insn in PADDING else insn
        # Hand-written code may run on into the next symbol.
        if last and last >> 26 not in (0, JUMP, BR, BSR):
            found.add(function.stop)
        return {target for target in found if not isinstance(target, int) or target not in function}

    def taken_addresses(self) -> Iterator[int]:
        """The functions that data holds, that code computes from gp, or that other files can name."""
        starts = set(self.starts)
        yield from (symbol.address for symbol in self.exports)
        yield from (target for target in self.relocations.values() if isinstance(target, int))
        for section in self.sections:
            if section.flags & SHF_ALLOC and section.type != SHT_NOBITS and not section.flags & SHF_EXECINSTR:
                if section.type not in (SHT_RELA, SHT_DYNSYM):
                    yield from starts.intersection(memoryview(self.contents(section)[:section.size & ~7]).cast("Q"))
        # The two halves of such a sum may be far apart, so any two of one function are paired.
        for start, end in zip(self.starts, self.starts[1:]):
            insns = [self.code[address] for address in range(start, end, 4)] if start in self.code else []
            highs = {signed(insn, 16) for insn in insns if insn >> 26 == LDAH and insn >> 16 & 31 == GP}
            if highs:
                lows = {signed(insn, 16) for insn in insns if insn >> 26 == LDA}
                gp = self.gp_before(start)
                yield from starts.intersection(gp + 65536 * high + low for high in highs for low in lows)
