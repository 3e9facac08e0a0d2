# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"

need alpha-qemu alpha-kernel alpha-root
make_scratch
cd "$SCRATCH" || exit
seq 30000 | shuf --random-source=<(yes) >words

heading "Backtraces on an emulated EV6, which has no counters"
show_on_alpha '^#|^[[:space:]|]*$' 12 --cpus 1 --cpu-type ev6 <<'EOF'
perf record -g sort words -o sorted
perf report --no-children -g caller,5 --sort sym
EOF
