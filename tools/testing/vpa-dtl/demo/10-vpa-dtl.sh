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
input="-i tools/testing/vpa-dtl/data/sched.data"

heading "POWER's dispatch trace: how much time the hypervisor took, and when"
echo "A real kernel and perf recorded this file in an emulated POWER guest; its waits are invented."
show "perf dtl summary $input --kallsyms tools/testing/vpa-dtl/data/kallsyms.txt | sed -n 1,11p"
show "perf dtl summary $input -I 1000"
