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
cp "$ROOT/Documentation/tutorial/totals.c" .

heading "perf profileme: what each instruction costs, and why (all figures are the EV67 model's)"
show "${ALPHA_CROSS}gcc -O2 -g -o totals totals.c"
show "lab alpha -- perf profileme record -o perf.data ./totals"
show "perf profileme report --top 5"
show "perf profileme report --pc --symbol add_up --top 8 | sed '/^What costs\|^There are too few/,\$d'"
show "perf profileme report --data | sed '1,/^$/d; /^~ marks/,\$d'"
show "perf mem report --stdio --sort op,tlb,sym --percent-limit 1 | grep '^[^#]'"
show "perf annotate --by-time --stdio2 --no-source add_up"
