# SPDX-License-Identifier: GPL-2.0
"""perf names the right kernel function in retry loops and beside the linker script's markers.

A real profile has such addresses only by chance, so the samples of a recording are moved to all of them.
"""

import collections
import itertools
import struct
from pathlib import Path

import pytest

from binary import BR, STT_FUNC, Binary, branch_target
from call_chains import host_perf, record
from support import need

LOAD_LOCKED, STORE_CONDITIONAL = (0x2A, 0x2B), (0x2E, 0x2F)
PERF_RECORD_SAMPLE = 9


def retry_targets(kernel, function):
    """The targets of the branches from a locked load up to just after its conditional store."""
    locked = False
    for address in function:
        op = kernel.code[address] >> 26
        if op > BR and (locked or kernel.code.get(address - 4, 0) >> 26 in STORE_CONDITIONAL):
            yield branch_target(address, kernel.code[address])
        locked = op in LOAD_LOCKED or locked and op not in STORE_CONDITIONAL


def sample_offsets(recording):
    offset, size = struct.unpack_from("<QQ", recording, 40)
    end = offset + size
    while offset < end:
        kind, _, length = struct.unpack_from("<IHH", recording, offset)
        if kind == PERF_RECORD_SAMPLE:
            yield offset
        offset += length


@pytest.fixture(scope="module")
def right_names():
    """The names that are right for each address that is easily misnamed."""
    kernel = Binary(Path(need("alpha-kernel")["ALPHA_KERNEL"]))
    end = kernel.named[".text"].address + kernel.named[".text"].size
    functions = collections.defaultdict(list)
    for symbol in kernel.symbols:
        if symbol.type == STT_FUNC and symbol.size and symbol.address < end:
            functions[range(symbol.address, symbol.address + symbol.size, 4)].append(symbol.name)
    markers = {symbol.address for symbol in kernel.symbols if symbol.type != STT_FUNC and "_text_" in symbol.name}
    at_markers = {code.start: names for code, names in functions.items() if code.start in markers}
    retries = {max(targets): names for code, names in functions.items() if (targets := [*retry_targets(kernel, code)])}
    assert at_markers and retries
    return at_markers | retries


@pytest.fixture(scope="module")
def recording(right_names):
    record("ev6", """perf record -q -N -e cpu-clock:k -c 20000 -o kernel.data dd if=/dev/zero of=/dev/null bs=64k count=8000
                     cat /proc/kallsyms >kallsyms""")
    data = bytearray(Path("kernel.data").read_bytes())
    for offset, address in zip(sample_offsets(data), itertools.cycle(right_names)):
        # In a recording of one event, the IP comes first.
        struct.pack_into("<Q", data, offset + 8, address)
    Path("kernel.data").write_bytes(data)
    return "kernel.data"


@pytest.mark.parametrize("source", ["kallsyms", "vmlinux"])
def test_each_address_is_attributed_to_its_own_function(recording, right_names, source):
    file = need("alpha-kernel")["ALPHA_KERNEL"] if source == "vmlinux" else "kallsyms"
    lines = host_perf("script", recording, "-F", "ip,sym", f"--{source}", file).out.splitlines()
    shown = {int(address, 16): name for address, name in map(str.split, lines)}
    assert shown.keys() == right_names.keys()
    assert not [f"{at:x} is in {right_names[at]}, not in {name}" for at, name in shown.items() if name not in right_names[at]]
