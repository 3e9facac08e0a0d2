# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The driver's kselftests on the model, with two CPUs and counted time. PROGRAMS="NAME..." picks some.
# Statistical: see scripts/test.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"
# shellcheck source=scripts/lib/kselftest.sh
. "$ROOT/scripts/lib/kselftest.sh"

need alpha-selftests alpha-qemu alpha-kernel alpha-root
make_scratch
for program in ${PROGRAMS:-interface profileme memory filters counting firmware periods races}; do
	alpha_selftests "$program" --repeatable "./$program"
done | tee "$SCRATCH/results"

# compare.sh is run here on a program that replays the figures above. Some vary widely between runs.
table_is_current() {
	cp "$ALPHA_SELFTESTS"/{compare.sh,figures.txt} "$SCRATCH"
	printf '#!/bin/sh\necho ok 1; grep "^# figure" results\n' >"$SCRATCH/replay"
	chmod +x "$SCRATCH/replay"
	"$SCRATCH/compare.sh" replay | tee /dev/stderr | sed -n '/Here  *Model/,/^$/p' | cut -c63-78 |
		awk -v figures="$(grep -c '^# figure' "$SCRATCH/results")" 'NR > 1 && NF {
			rows++
			if ($1 == "-" || $1 > 2 * $2 + 1 || $2 > 2 * $1 + 1) stale++
		} END { exit stale || rows != figures }'
}
[[ ${PROGRAMS:-} ]] || check "compare.sh has a row for each figure, with the model's near today's" table_is_current
