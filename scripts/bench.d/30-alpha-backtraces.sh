# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# How many call chains are right, and what they cost.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../lib/common.sh"
# shellcheck source=scripts/lib/show.sh
. "$ROOT/scripts/lib/show.sh"
# shellcheck source=scripts/lib/call-tree.sh
. "$ROOT/scripts/lib/call-tree.sh"

make_scratch
cd "$SCRATCH" || exit
copy_call_tree

heading "Call chains of a known tree on the emulated Alpha; cycles:p is the model's"
# shellcheck disable=SC2016 # for the guest's shell
in_guest ev6 '
	for option in "" -g; do
		perf record -q $option -o clock-user.data time -o "seconds$option" -f %e ./call-tree user 40000
	done
	perf record -q -g -o clock-system.data ./call-tree system 120000'
in_guest ev67 '
	perf record -q -g -e cycles:p -c 100003 -o precise-user.data ./call-tree user 8000
	perf record -q -g -e cycles:p -c 100003 -o precise-system.data ./call-tree system 50000'
for run in clock-user clock-system precise-user precise-system; do
	printf '%-16s %s\n' "$run" "$(grade_chains "$run.data" | sed -n 1p)"
done
echo "Instructions run with -g over those without, at a sample every 250000: $(ratio "$(<seconds-g)" "$(<seconds)")"
