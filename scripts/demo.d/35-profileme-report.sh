# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Finding a slow line: recorded on the emulated Alpha, analysed here.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../lib/common.sh"
# shellcheck source=scripts/lib/show.sh
. "$ROOT/scripts/lib/show.sh"

need perf alpha-qemu alpha-kernel alpha-root
make_scratch
cd "$SCRATCH" || exit
PATH=$ROOT/build:$ROOT/scripts:$PATH
export PERF_PAGER=cat
cp "$ROOT/Documentation/tutorial/totals.c" .

heading "perf profileme: what each instruction costs, and why (all figures are the EV67 model's)"
show "${ALPHA_CROSS}gcc -O2 -g -o totals totals.c"
# So short a run needs more samples a second than the kernel would allow.
alpha() { lab alpha --repeatable -- sh -c "echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent; $*"; }
show "alpha perf --buildid-dir symbols profileme record -o perf.data -c 60000 ./totals"
show "perf --buildid-dir symbols profileme report --top 5"
show "perf --buildid-dir symbols profileme report --pc --symbol add_up --top 8 | sed '/^What costs/,\$d'"
show "perf --buildid-dir symbols mem report --stdio --sort op,tlb,sym --percent-limit 1 | grep '^[^#]'"
show "perf --buildid-dir symbols annotate --stdio2 --no-source add_up"
