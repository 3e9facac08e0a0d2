# SPDX-License-Identifier: GPL-2.0
"""large_recording.py LIBRARY SAMPLES PCS OUTPUT: a recording of that many samples in a library's code."""

import os
import random
import sys

from profileme_recording import DTB_MISS, KILLED_BM, MIS, TRP, Recording

BASE, TEXT, ROUND = 0x20000000000, 0x30000, 10_000

library, samples, distinct, path = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4]
generator = random.Random(1)
pcs = [BASE + TEXT + 4 * i for i in generator.sample(range(300_000), distinct)]
outcomes = [{"counter": 1}] * 5 + [{"counter": 14}, {"flags": KILLED_BM}, {"flags": 0},
                                   {"i_stat": TRP | MIS}, {"i_stat": TRP | DTB_MISS, "counter": 8}]
recording = Recording().process(library, BASE, os.path.getsize(library))
for first in range(0, samples, ROUND):
    # Each PC gets one sample, and most of the rest go to the first few.
    for n in range(first, first + ROUND):
        recording.profiled(pcs[n if n < distinct else int(distinct * generator.random() ** 4)], **outcomes[n % 10])
    recording.add("round")
recording.write(path)
