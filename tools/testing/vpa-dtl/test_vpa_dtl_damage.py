# SPDX-License-Identifier: GPL-2.0
"""Recordings that are damaged or cut short give their good entries and one message."""
import random
import struct
import unittest

from harness import AUX, AUXTRACE, NAMES, assert_same, load, perf, position, records, script, summary, truth


class Damage(unittest.TestCase):
    def expect(self, data, rows, message, **options):
        result = script(data, **options)
        assert_same(result.rows, rows)
        self.assertRegex(result.err, message)
        self.assertEqual(result.err.count("Warning:"), 1, result.err)
        self.assertEqual(summary(data, **options)["total"]["dispatches"], len(rows))
        if rows:
            self.assertIn(f"Event count (approx.): {len(rows)}\n", perf("report", "--stdio", data=data, **options).out)

    def test_a_zeroed_or_far_future_entry(self):
        for bad in (bytes(48), bytes(16) + struct.pack(">Q", 1 << 50) + bytes(24)):
            data, rows = load("basic"), list(truth("basic"))
            offset = position(data, rows.pop(2))
            data[offset:offset + 48] = bad
            self.expect(data, rows, r"1 damaged entry \(on CPU 0, at byte 96")

    def test_a_bad_header_is_outvoted(self):
        for start, size in ((0, 48), (8, 8)):
            data = load("basic")
            offset = records(data, AUXTRACE)[0].offset + 48 + start
            data[offset:offset + size] = bytes(size)
            self.expect(data, truth("basic"), "header is missing or damaged on 1 CPU")

    def test_cuts(self):
        for name in ("basic", "sched", "pipe"):
            data = load(name)
            chunks = records(data, AUXTRACE)
            for size in (chunks[0].offset - 3, chunks[1].offset + 20, chunks[-1].offset + 48 * 3 + 5):
                with self.subTest(name=name, size=size):
                    rows = [row for row in truth(name) if position(data, row) + 48 <= size]
                    self.expect(data[:size], rows, "cut short", piped=name == "pipe")

    def test_a_cut_in_the_features(self):
        data = load("sched")
        last = records(data)[-1]
        self.expect(data[:last.offset + last.size + 500], truth("sched"), "cut short.*tracepoints")
        self.assertEqual(script(data[:-200]).out.count(" sched:"), 1477)

    def test_perf_record_was_killed(self):
        data = load("basic")
        start, size = struct.unpack_from("<QQ", data, 40)
        struct.pack_into("<Q", data, 48, 0)
        assert_same(script(data[:start + size]).rows, truth("basic"))

    def test_no_index(self):
        data = load("basic")
        table = sum(struct.unpack_from("<QQ", data, 40))
        bits = struct.unpack_from("<Q", data, 72)[0]
        rank, count = bin(bits & (1 << 18) - 1).count("1"), bin(bits).count("1")
        data[table + 16 * rank:table + 16 * count] = data[table + 16 * rank + 16:table + 16 * count] + bytes(16)
        struct.pack_into("<Q", data, 72, bits & ~(1 << 18))
        assert_same(script(data).rows, truth("basic"))

    def test_a_record_that_makes_no_sense(self):
        for name in ("basic", "pipe"):
            for header in (bytes(8), struct.pack("<I", 50), struct.pack("<I", 90)):
                with self.subTest(name=name, header=header):
                    data = load(name)
                    offset = records(data, AUX)[5].offset
                    data[offset:offset + len(header)] = header
                    self.expect(data, truth(name), "is damaged; beyond it", piped=name == "pipe")

    def test_a_wrong_size_invents_nothing_and_is_reported(self):
        for name, offset, byte in (("sched", 54369, 0x21), ("sched", 112572, 0xff), ("basic", 42638, 0xff),
                                   ("basic", 25807, 0x3f), ("basic", 35294, 0xde)):
            with self.subTest(name=name, offset=offset):
                data = load(name)
                data[offset] = byte
                result = script(data)
                self.assertLessEqual({row["timebase"] for row in result.rows}, {row["timebase"] for row in truth(name)})
                self.assertGreater(len(result.rows), 0.7 * len(truth(name)))
                self.assertIn("damaged", result.err)

    def test_a_cpu_that_the_machine_lacks(self):
        data = load("basic")
        struct.pack_into("<I", data, records(data, AUXTRACE)[0].offset + 40, 8000)
        self.assertEqual(sum(row["cpu"] == 8000 for row in script(data).rows), 106)
        assert_same(script(data, "-C", "1").rows, [row for row in truth("basic") if row["cpu"] == 1])

    def test_noise_in_the_trace_spares_the_other_entries(self):
        seeded = random.Random(1)
        for name in NAMES:
            data = load(name)
            whole = [(position(data, row), row) for row in truth(name)[:400]]
            chunk = seeded.choice(records(data, AUXTRACE))
            start = chunk.offset + 48 + seeded.randrange(chunk.payload)
            end = min(start + 200, chunk.offset + 48 + chunk.payload)
            data[start:end] = seeded.randbytes(end - start)
            got = {row["timebase"] for row in script(data).rows}
            self.assertLessEqual(got, {row["timebase"] for row in truth(name)})
            self.assertLessEqual({row["timebase"] for offset, row in whole if offset >= end or offset + 48 <= start}, got)
