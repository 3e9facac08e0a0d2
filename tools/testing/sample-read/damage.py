# SPDX-License-Identifier: GPL-2.0
"""damage.py HOW IN OUT: changes one of the recordings of three events, and prints the offset."""
import struct
import sys

LOST, EXIT, FORK, READ, SAMPLE, ATTR, ID_INDEX, THREAD_MAP = 2, 4, 7, 8, 9, 64, 69, 73
# In a sample: the header, ip, tid, time and id come first. The group has no times.
NR = 40
READ_FORMAT = 32

how, source, target = sys.argv[1:]
with open(source, "rb") as file:
    data = bytearray(file.read())


def word(offset):
    return struct.unpack_from("<Q", data, offset)[0]


def set_word(offset, value):
    struct.pack_into("<Q", data, offset, value)


PIPE = word(8) == 16


def records(*types):
    """The offsets and sizes of the records of these types."""
    offset, end = (16, len(data)) if PIPE else (word(40), word(40) + word(48))
    found = []
    while offset < end:
        kind, _, size = struct.unpack_from("<IHH", data, offset)
        if kind in types:
            found.append((offset, size))
        offset += size
    return found


def change(kind, position, value):
    offset, _ = records(kind)[3]
    set_word(offset + position, value)
    return offset


def unknown_format():
    offset = (records(ATTR)[0][0] + 8 if PIPE else word(24)) + READ_FORMAT
    set_word(offset, word(offset) | 1 << 5)
    return offset


def truncate():
    offset, size = records(SAMPLE)[50]
    del data[offset + size - 16 :]
    return offset if PIPE else len(data)


def lose_task_records():
    """Every FORK and EXIT becomes a LOST record for one."""
    for offset, _ in records(FORK, EXIT):
        struct.pack_into("<I", data, offset, LOST)
        set_word(offset + 16, 1)
    return 0


def targets_last():
    """As with --tail-synthesize."""
    end = word(40) + word(48)
    for offset, size in reversed(records(ID_INDEX, THREAD_MAP)):
        data[offset:end] = data[offset + size : end] + data[offset : offset + size]
        end -= size
    return end


def stop_leader():
    """The leader's value is 1 in every sample."""
    for offset, _ in records(SAMPLE):
        set_word(offset + NR + 8, 1)
    return 0


DAMAGE = {
    "short": lambda: change(SAMPLE, NR, 4),
    "long": lambda: change(SAMPLE, NR, 2),
    "huge": lambda: change(SAMPLE, NR, 1 << 61),
    "unknown-id": lambda: change(SAMPLE, NR + 40, 987654321),
    "negative": lambda: change(SAMPLE, NR + 56, 2**64 - 5),
    "short-read": lambda: change(READ, 16, 4),
    "unknown-format": unknown_format,
    "truncate": truncate,
    "lose-task-records": lose_task_records,
    "targets-last": targets_last,
    "stop-leader": stop_leader,
}
print(hex(DAMAGE[how]()))
with open(target, "wb") as file:
    file.write(data)
