# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Finding a slow line: recorded on the emulated Alpha, analysed here.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"

need perf alpha-qemu alpha-kernel alpha-root
make_scratch
cd "$SCRATCH" || exit
PATH=$ROOT/build:$ROOT/scripts:$PATH
export PERF_PAGER=cat
cp "$ROOT/Documentation/tutorial/"{totals.c,fix.patch} .

heading "perf profileme: what is slow, why, and whether a change helped (all figures are the EV67 model's)"
show "${ALPHA_CROSS}gcc -O2 -g -o totals totals.c"
show "lab alpha -- perf profileme record -q -o perf.data ./totals"
show "perf profileme report | sed -n '/^1\\./,/^\$/p'"
show "patch <fix.patch && ${ALPHA_CROSS}gcc -O2 -g -o totals totals.c"
show "lab alpha -- perf profileme record -q -o fixed.data ./totals"
show "perf profileme diff perf.data fixed.data | grep -E '^(Cycles|Executions)'"
