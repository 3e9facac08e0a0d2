# SPDX-License-Identifier: GPL-2.0
"""Writes recordings with ProfileMe samples, from perf.data-file-format.txt and the 21264's manual."""

import struct
from dataclasses import dataclass

HARDWARE, SOFTWARE, TRACEPOINT, RAW = 0, 1, 2, 4
KERNEL, USER = 1, 2
PID = 4242

# I_STAT and PCTR_CTL
MIS, TRP, LSO, ICM = 1 << 40, 1 << 39, 1 << 38, 1 << 33
STALLED, KILLED_BM, PROFILEME, VAL, TAK = 1 << 27, 1 << 26, 1 << 4, 2, 1
REPLAY, UNALIGNED, DTB_MISS = 0 << 34, 5 << 34, 6 << 34

SAMPLE_IP, SAMPLE_TID, SAMPLE_TIME, SAMPLE_PERIOD, SAMPLE_RAW = 1, 2, 4, 1 << 8, 1 << 10
SAMPLE_IDENTIFIER = 1 << 16
FEATURE_ARCH, FEATURE_EVENT_DESC = 6, 12
ATTR_SIZE = 128


@dataclass
class Event:
    name: str = "cpu/cycles,profileme/"
    type: int = RAW
    config: int = 0x101
    config1: int = 0
    precise: int = 0
    raw: bool = True

    def attr(self):
        fields = SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_PERIOD
        sample_id_all = 1 << 18
        return struct.pack("<IIQQQQQIIQ", self.type, ATTR_SIZE, self.config, 1000,
                           fields | (SAMPLE_RAW if self.raw else 0), 0,
                           sample_id_all | self.precise << 15, 0, 0, self.config1).ljust(ATTR_SIZE, b"\0")


def payload(pmpc, i_stat=0, flags=VAL, counter=0, sl1=1, version=1):
    return struct.pack("<IQQQ", version, pmpc, i_stat, flags | PROFILEME | sl1 << 2 | counter << 6)


def record(kind, body, misc=0):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def padded(text):
    data = text.encode() + b"\0"
    return data + bytes(-len(data) % 8)


def string(text):
    return struct.pack("<I", len(padded(text))) + padded(text)


class Recording:
    def __init__(self, *events, arch="alpha"):
        self.events = events or (Event(),)
        self.arch = arch
        self.data = bytearray()
        self.time = 1000

    def side_band(self, kind, body, pid=PID, misc=USER):
        self.time += 1000
        self.data += record(kind, body + struct.pack("<IIQQ", pid, pid, self.time, 1), misc)

    def process(self, path, start, length, pid=PID, comm="prog"):
        self.side_band(3, struct.pack("<II", pid, pid) + padded(comm), pid)
        self.side_band(1, struct.pack("<IIQQQ", pid, pid, start, length, 0) + padded(path), pid)
        return self

    def lost(self, count):
        self.side_band(2, struct.pack("<QQ", 1, count))

    def throttle(self):
        self.side_band(5, struct.pack("<QQQ", self.time, 1, 1))

    def finish_round(self):
        self.data += record(68, b"")

    def sample(self, ip, raw, times=1, event=0, period=1000, pid=PID):
        tail = b""
        if self.events[event].raw:
            raw += bytes(-(len(raw) + 4) % 8)
            tail = struct.pack("<I", len(raw)) + raw
        for _ in range(times):
            self.time += 1000
            self.data += record(9, struct.pack("<QQIIQQ", event + 1, ip, pid, pid, self.time, period) + tail,
                                KERNEL if ip >> 42 else USER)

    def profiled(self, pc, times=1, event=0, period=1000, pid=PID, **status):
        self.sample(pc, payload(pc, **status), times, event, period, pid)

    def features(self):
        descriptions = struct.pack("<II", len(self.events), ATTR_SIZE)
        for number, event in enumerate(self.events, 1):
            descriptions += event.attr() + struct.pack("<I", 1) + string(event.name) + struct.pack("<Q", number)
        return {FEATURE_ARCH: string(self.arch), FEATURE_EVENT_DESC: descriptions}

    def as_pipe(self):
        out = b"PERFILE2" + struct.pack("<Q", 16)
        for number, event in enumerate(self.events, 1):
            out += record(64, event.attr() + struct.pack("<Q", number))
        for number, body in self.features().items():
            out += record(80, struct.pack("<Q", number) + body + bytes(-len(body) % 8))
        return out + self.data

    def write(self, path):
        header_size, count = 104, len(self.events)
        ids = b"".join(struct.pack("<Q", number + 1) for number in range(count))
        attrs = b"".join(event.attr() + struct.pack("<QQ", header_size + 8 * number, 8)
                         for number, event in enumerate(self.events))
        data_at = header_size + len(ids) + len(attrs)
        features = self.features()
        table, at = b"", data_at + len(self.data) + 16 * len(features)
        for body in features.values():
            table += struct.pack("<QQ", at, len(body))
            at += len(body)
        with open(path, "wb") as out:
            out.write(b"PERFILE2" + struct.pack("<9Q24x", header_size, ATTR_SIZE + 16, header_size + len(ids),
                                                len(attrs), data_at, len(self.data), 0, 0,
                                                sum(1 << number for number in features)))
            for part in (ids, attrs, self.data, table, *features.values()):
                out.write(part)
        return path
