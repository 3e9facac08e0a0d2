# SPDX-License-Identifier: GPL-2.0
"""What newer versions of perf write, in any command."""

import itertools
import struct

import pytest

from dtl_recordings import (ATTR, COMPRESSED2, FEATURE, assert_same, attributes, entries, inject, load, perf, records, refusal,
                            script, truth)
from support import need

pytestmark = pytest.mark.usefixtures("own_folder")
beyond_the_base = pytest.mark.skipif(need()["LINUX"] != "6.12", reason="this base knows all 144 bytes of the attribute")


def compress(data):
    """The pipe `data`, with the kernel's records in PERF_RECORD_COMPRESSED2, as zstd's raw blocks."""
    out, frame_header = bytearray(data[:16]), b"\x28\xb5\x2f\xfd\x00\x58"
    feature = struct.pack("<IHHQ5I4x", FEATURE, 0, 40, 27, 0, 1, 1, 1, 1 << 20)
    for of_kernel, group in itertools.groupby(records(data), lambda record: record.type < 64):
        group = list(group)
        plain = data[group[0].offset:group[-1].offset + group[-1].size + group[-1].payload]
        if not of_kernel:
            at = next((record.offset - group[0].offset for record in group if record.type == FEATURE), None)
            out += plain if at is None else plain[:at] + feature + plain[at:]
            continue
        for start in range(0, len(plain), 5001):
            block = plain[start:start + 5001]
            payload, frame_header = frame_header + struct.pack("<I", len(block) << 3)[:3] + block, b""
            padded = payload + bytes(-len(payload) % 8)
            out += struct.pack("<IHHQ", COMPRESSED2, 0, 16 + len(padded), len(payload)) + padded
    return out


@pytest.mark.parametrize("name, command, text", [
    ("basic", "evlist", "vpa_dtl/dtl_all"), ("basic", "report --stats", "AUXTRACE events"),
    ("basic", "report --header-only", "ppc64le"), ("pipe", "report --header-only", "ppc64le")])
def test_larger_attributes_and_unknown_features_are_read(name, command, text):
    assert perf(*command.split(), data=load(name + ".attr144")).says(text).err == ""


@pytest.mark.parametrize("name", ["basic.attr144", "pipe.attr144"])
def test_inject_writes_larger_attributes_back_readably(name):
    assert_same(entries(script(inject(load(name), "out.data", "-b"))), truth(name))


@beyond_the_base
@pytest.mark.parametrize("command", ["script", "report", "evlist", "dtl summary"])
def test_a_set_byte_beyond_the_known_attribute_refuses_a_file(command):
    data = load("basic.attr144")
    data[attributes(data)[1] + 139] = 1
    assert "offset 139" in refusal(*command.split(), data=data)


@beyond_the_base
def test_a_set_byte_beyond_the_known_attribute_is_warned_of_in_a_pipe():
    data = load("pipe.attr144")
    data[records(data, ATTR)[0].offset + 8 + 143] = 1
    result = script(data, piped=True)
    assert "offset 143" in result.err
    assert_same(entries(result), truth("pipe"))


def test_compressed_records_give_the_same_output():
    if "zstd: [ on" not in perf("version", "--build-options").out:
        pytest.skip("this perf is built without zstd")
    data = load("pipe.attr144")
    result = script(compress(data), piped=True)
    assert_same(entries(result), truth("pipe"))
    assert result.out == script(data).out


def test_a_compressed_record_that_claims_too_much_is_reported():
    data = compress(load("pipe.attr144"))
    struct.pack_into("<Q", data, records(data, COMPRESSED2)[0].offset + 8, 1 << 40)
    perf("script", data=data, check=False).says("failed.* type: (83|COMPRESSED2)")
