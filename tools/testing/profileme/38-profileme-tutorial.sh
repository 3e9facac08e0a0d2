# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs the commands of Documentation/profileme-tutorial.md, and checks what it says of their output.
# Statistical: see scripts/test.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"

need perf alpha-qemu alpha-kernel alpha-root
make_scratch
cd "$ROOT" || exit

run_commands() {
	rm -rf build/tutorial
	sed -n 's/^\$ //p' Documentation/profileme-tutorial.md >"$SCRATCH/commands"
	bash -e "$SCRATCH/commands" >"$SCRATCH/output" </dev/null
}
check "the tutorial's commands run" run_commands
printed=$(<"$SCRATCH/output")

finds_the_line() {
	local first
	first=$(grep -m 1 -A 6 '^1\. ' <<<"$printed")
	expect_match "$first" '^1\. [6-9][0-9]\.[0-9]% of the time: add_up\+0x[0-9a-f]+  ldl '
	expect_match "$first" 'totals\.c:[0-9]+: totals\[meter\] \+= readings'
	expect_match "$first" 'Between [0-9.]+% and [0-9.]+%, from [0-9]+ samples'
	expect_match "$first" 'misses the DTB in ([0-9]{2}|100)% of its executions'
}

# add_up's rows of the reports by function: the first is from before the fix, the last from after.
gets_better() {
	grep -E ' add_up +totals' <<<"$printed" | tr -d '%~' | awk '
		{ print; cycles[NR] = $4; dtb[NR] = $9 }
		END { exit !(NR == 2 && cycles[2] < cycles[1] / 3 && dtb[1] > 50 && dtb[2] < 1) }'
}

# The last meter is number 1999.
same_answer() {
	local day total=0
	for ((day = 0; day < 365; day++)); do total=$((total + 10 * ((day ^ 1999) & 63))); done
	expect_equal "$(grep -c "^the last meter used $total\$" <<<"$printed")" 2
}

check "the report names the slow line and its cause" finds_the_line
check "after the fix, the DTB misses are gone and the loop is at least three times as fast" gets_better
check "the fix keeps the answer" same_answer
