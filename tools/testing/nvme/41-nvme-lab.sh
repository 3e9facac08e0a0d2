# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# NVMe events on Linux's real driver and QEMU's drives. The checks run inside one guest.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"
# shellcheck source=tools/testing/nvme/drives.sh
. "$ROOT/tools/testing/nvme/drives.sh"

need perf
if ! nvme_lab_runs_here; then
	skip "NVMe events in the lab" "the guest needs $NVME_LAB_NEEDS"
elif ! "$PERF" check feature -q libnvme; then
	skip "NVMe events in the lab" "perf was built without libnvme"
else
	make_scratch
	cd "$SCRATCH" || exit
	"$ROOT/scripts/lab" nvme --fabrics --trace trace -- bash "$ROOT/tools/testing/nvme/guest.sh" "$ROOT"
fi
