# SPDX-License-Identifier: GPL-2.0
"""large.py LIBRARY SAMPLES PCS OUTPUT: a recording of that many samples in a library's code."""

import os
import random
import sys

from recording import *

BASE, TEXT, ROUND = 0x20000000000, 0x30000, 10_000

library, samples, distinct, path = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4]
dice = random.Random(1)
pcs = [BASE + TEXT + 4 * i for i in dice.sample(range(300_000), distinct)]
fates = [{"counter": 1}] * 5 + [{"counter": 14}, {"flags": KILLED_BM}, {"flags": 0},
                                {"i_stat": TRP | MIS}, {"i_stat": TRP | DTB_MISS, "counter": 8}]
recording = Recording().process(library, BASE, os.path.getsize(library))
for first in range(0, samples, ROUND):
    # Every PC once, then the hot ones most.
    for n in range(first, first + ROUND):
        recording.profiled(pcs[n if n < distinct else int(distinct * dice.random() ** 4)], **fates[n % 10])
    recording.finish_round()
recording.write(path)
