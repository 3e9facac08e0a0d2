# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"

need perf
cd "$ROOT" || exit
PATH=$ROOT/build:$PATH
export PERF_PAGER=cat
input="-i tools/testing/vpa-dtl/data/sched.data --kallsyms tools/testing/vpa-dtl/data/kallsyms.txt"

heading "POWER's dispatch trace: how much time was stolen, why and from whom"
echo "A real kernel and perf recorded this file in an emulated POWER guest; its waits are invented."
show "perf dtl summary --top 3 $input"
show "perf script --cpu 1 $input | grep -B 1 vpa-dtl | sed -n 1,2p"
show "perf dtl timeline -o build/dtl.svg $input"
