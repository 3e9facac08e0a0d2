# SPDX-License-Identifier: GPL-2.0
"""What newer versions of perf write, in any command."""
import itertools
import pathlib
import struct
import unittest

from harness import FEATURE, assert_same, attributes, load, perf, records, script, truth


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
            out += struct.pack("<IHHQ", 83, 0, 16 + len(padded), len(payload)) + padded
    return out


class NewerPerf(unittest.TestCase):
    def test_larger_attributes_and_unknown_features(self):
        for name, command, text in (("basic", "evlist", "vpa_dtl/dtl_all"), ("basic", "report --stats", "AUXTRACE events"),
                                    ("basic", "report --header-only", "ppc64le"),
                                    ("pipe", "report --header-only", "ppc64le")):
            with self.subTest(name=name, command=command):
                result = perf(*command.split(), data=load(name + ".attr144"))
                self.assertIn(text, result.out)
                self.assertEqual(result.err, "")

    def test_inject_writes_them_back_readably(self):
        for name in ("basic.attr144", "pipe.attr144"):
            perf("inject", "-b", "-o", "out.data", data=load(name))
            assert_same(script(pathlib.Path("out.data").read_bytes()).rows, truth(name))

    def test_a_set_byte_beyond_the_known_attribute_refuses_a_file(self):
        data = load("basic.attr144")
        data[attributes(data)[1] + 139] = 1
        for command in ("script", "report", "evlist", "dtl summary"):
            self.assertIn("offset 139", perf(*command.split(), data=data, ok=False).err)

    def test_a_set_byte_beyond_the_known_attribute_is_warned_of_in_a_pipe(self):
        data = load("pipe.attr144")
        data[records(data, 64)[0].offset + 8 + 143] = 1
        result = script(data, piped=True)
        self.assertIn("offset 143", result.err)
        assert_same(result.rows, truth("pipe"))

    def test_compressed_records(self):
        if "zstd: [ on" not in perf("version", "--build-options").out:
            self.skipTest("this perf is built without zstd")
        data = load("pipe.attr144")
        self.assertEqual(script(compress(data), piped=True).out, script(data).out)

    def test_a_compressed_record_that_claims_too_much(self):
        data = compress(load("pipe.attr144"))
        struct.pack_into("<Q", data, records(data, 83)[0].offset + 8, 1 << 40)
        self.assertIn("failed to process type: 83", perf("script", data=data, ok=None).err)
