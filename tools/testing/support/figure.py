# SPDX-License-Identifier: GPL-2.0
"""figure.py WHAT OURS BASELINE UNIT at-most|at-least TARGET: prints one line of a benchmark.

OURS and BASELINE each hold a value for each round, or one value. The figure is the median of the rounds'
ratios. Its range is an interval for that median, which assumes nothing of the distribution: each round is
above the true median with a chance of a half. A target within the range gets no verdict, so chance cannot
turn "met" into "MISSED".
"""

import math
import statistics
import sys

# Five rounds, with their least and greatest ratio, just reach this.
CONFIDENCE = 0.93


def median_range(values: list[float]) -> tuple[float, float]:
    count, dropped = len(values), 0
    while 2 * sum(math.comb(count, below) for below in range(dropped + 2)) <= (1 - CONFIDENCE) * 2**count:
        dropped += 1
    return sorted(values)[dropped], sorted(values)[-1 - dropped]


def typical(values: list[float]) -> str:
    """The median, to four digits and without an exponent."""
    return f"{float(f'{statistics.median(values):.4g}'):.12g}"


def line(what: str, our_rounds: str, base_rounds: str, unit: str, sense: str, target: str) -> str:
    ours, base = ([float(word) for word in rounds.split()] for rounds in (our_rounds, base_rounds))
    ratios = [a / b for a, b in zip(ours, base * len(ours) if len(base) == 1 else base, strict=True)]
    low, high = median_range(ratios)
    meets = {end <= float(target) if sense == "at-most" else end >= float(target) for end in (low, high)}
    verdict = "too close to tell" if len(meets) == 2 else "met" if True in meets else "MISSED"
    spread = f"{low:.3g} to {high:.3g} in {len(ratios)} rounds; " if len(ratios) > 1 else ""
    digits = 3 if spread else 4
    return (f"{what:58} {typical(ours):>9} / {typical(base):9} {unit:6} = "
            f"{statistics.median(ratios):6.{digits}g}  ({spread}{sense.replace('-', ' ')} {target}: {verdict})")


if __name__ == "__main__":
    print(line(*sys.argv[1:]))
