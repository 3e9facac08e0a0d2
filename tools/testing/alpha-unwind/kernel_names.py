# SPDX-License-Identifier: GPL-2.0
"""kernel_names.py VMLINUX RECORDING: moves the samples to addresses that are easily misnamed.

These are the places where a lock or an atomic operation goes to wait or to try again, and the
functions that share their address with a marker of the linker script. For each sample, prints the
names that would be right, separated by commas.
"""

import collections
import itertools
import pathlib
import struct
import sys
from typing import Iterator

from binary import BR, STT_FUNC, Binary, branch_target

LOAD_LOCKED, STORE_CONDITIONAL = (0x2A, 0x2B), (0x2E, 0x2F)
PERF_RECORD_SAMPLE = 9


def retries(kernel: Binary, function: range) -> Iterator[int]:
    """The targets of the branches from a locked load up to just after its conditional store."""
    locked = False
    for address in function:
        op = kernel.code[address] >> 26
        if op > BR and (locked or kernel.code.get(address - 4, 0) >> 26 in STORE_CONDITIONAL):
            yield branch_target(address, kernel.code[address])
        locked = op in LOAD_LOCKED or locked and op not in STORE_CONDITIONAL


def places(kernel: Binary) -> list[tuple[int, str]]:
    end = kernel.named[".text"].address + kernel.named[".text"].size
    functions: dict[range, list[str]] = collections.defaultdict(list)
    for symbol in kernel.symbols:
        if symbol.type == STT_FUNC and symbol.size and symbol.address < end:
            functions[range(symbol.address, symbol.address + symbol.size, 4)].append(symbol.name)
    markers = {s.address for s in kernel.symbols if s.type != STT_FUNC and "_text_" in s.name}
    marked = [(code.start, ",".join(names)) for code, names in functions.items() if code.start in markers]
    waiting = [(max(found), ",".join(names)) for code, names in functions.items() if (found := [*retries(kernel, code)])]
    if not marked or not waiting:
        sys.exit(f"{len(marked)} functions at a marker and {len(waiting)} with a retry: nothing to test")
    return marked + waiting


def sample_offsets(recording: bytearray) -> Iterator[int]:
    offset, size = struct.unpack_from("<QQ", recording, 40)
    end = offset + size
    while offset < end:
        kind, _, length = struct.unpack_from("<IHH", recording, offset)
        if kind == PERF_RECORD_SAMPLE:
            yield offset
        offset += length


def main() -> None:
    wanted, path = places(Binary(pathlib.Path(sys.argv[1]))), pathlib.Path(sys.argv[2])
    recording = bytearray(path.read_bytes())
    offsets = list(sample_offsets(recording))
    if len(offsets) < len(wanted):
        sys.exit(f"{path} has {len(offsets)} samples, for {len(wanted)} places")
    for offset, (address, names) in zip(offsets, itertools.cycle(wanted)):
        # In a recording of one event, the IP comes first.
        struct.pack_into("<Q", recording, offset + 8, address)
        print(names)
    path.write_bytes(recording)


if __name__ == "__main__":
    main()
