# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# perf built with NO_LIBNVME=1, as the Alpha guest's is.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"

make_scratch
cd "$SCRATCH" || exit
# shellcheck disable=SC2016 # for the guest's shell
"$ROOT/scripts/lab" alpha -- sh -c 'perf test "NVMe PMU" >suite 2>&1
	perf stat -e nvme0/smart_temperature/ true >event 2>&1; echo "status $?" >>event
	perf stat -M nvme true >metric 2>&1; echo "status $?" >>metric'

refused() {
	expect_match "$(<"$1")" 'perf was built without libnvme'
	expect_no_match "$(<"$1")" 'status 0'
}

check "without libnvme, an event says why it is unavailable" refused event
check "without libnvme, so does a metric" refused metric
check "without libnvme, perf test reports Skip" expect_equal "$(grep -c 'Skip (built without libnvme)' suite)" 6
