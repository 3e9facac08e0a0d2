# SPDX-License-Identifier: GPL-2.0
"""unaligned.py TRUTH.csv REPORT.json: the findings of unaligned accesses hold their true time together."""

import json
import sys
from pathlib import Path

from truth import read_truth

# The share is near 0.94. The rest has some 1000 samples, which are as good as 200 of one weight. So it is
# known to 7%, which is 0.4 points of the whole. This allows four times that, and two points for handler code
# that other traps share, whose part the report estimates.
MOST_ERROR = 0.035


def main(truth_path: Path, report_path: Path) -> int:
    rows = read_truth(truth_path).values()
    exact = sum(row["charged_cycles"] for row in rows if row["unaligned"]) / sum(row["charged_cycles"] for row in rows)
    (section,) = json.loads(report_path.read_text())["sections"]
    charged = sum(finding["share"]["value"] for finding in section["findings"]
                  if finding["causes"][0]["cause"] == "unaligned")
    print(f"unaligned accesses are charged {charged:.1%} of the time, and caused {exact:.1%}")
    return bool(exact < 0.5 or abs(charged - exact) > MOST_ERROR)


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
