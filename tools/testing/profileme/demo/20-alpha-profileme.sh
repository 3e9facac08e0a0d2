# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"

need alpha-qemu alpha-kernel alpha-root
make_scratch
cd "$SCRATCH" || exit
bzip2 <"$LINUX_TREE/MAINTAINERS" >text.bz2

heading "ProfileMe on an emulated Alpha: busybox's bunzip2. All figures are the model's"
show_on_alpha '^#? *$|^# (To display|Total Lost|\()' 17 <<'EOF'
perf record -e cycles:p bunzip2 -kf text.bz2
perf report --sort mem
perf report --sort mem,sym
perf record -e cpu/cycles,trapped/p -c 10007 bunzip2 -kf text.bz2
perf report --sort tlb,op,sym
EOF
