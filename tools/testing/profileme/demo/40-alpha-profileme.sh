# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"
# shellcheck source=tools/testing/support/programs.sh
. "$ROOT/tools/testing/support/programs.sh"

# The kernel comes last, since an earlier part may have started its build.
need alpha-qemu alpha-root alpha-kernel
make_scratch
cd "$SCRATCH" || exit
stage_program lua

heading "ProfileMe on an emulated Alpha: Debian's Lua. All figures are the model's"
show_on_alpha '^#? *$|^# (To display|Total|Sort order|\()|^[0-9]+.w' 14 <<'EOF'
perf record -e cycles:p ./lua work.lua 4
perf report --sort mem
EOF
