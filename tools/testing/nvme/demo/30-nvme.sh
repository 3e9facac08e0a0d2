# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# perf nvme, and NVMe events beside CPU events, on emulated drives under load.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"
# shellcheck source=tools/testing/nvme/drives.sh
. "$ROOT/tools/testing/nvme/drives.sh"

heading "NVMe as a PMU (Linux's own driver, on QEMU's emulated drives)"
if ! nvme_lab_runs_here; then
	echo "Skipped: the guest needs $NVME_LAB_NEEDS."
	exit
fi

tour() {
	exec 2>&1
	show 'while dd if=/dev/zero of=/dev/nvme1n1 bs=64k count=1k oflag=direct status=none; do :; done &'
	show 'perf nvme top --stdio -n 1'
	show 'perf stat -a -I 1000 --interval-count 1 -e context-switches -M nvme:nvme1'
	show 'perf nvme export /dev/nvme1n1 | grep -E "_(up|temperature_celsius|written_bytes_total)[{]"'
}

make_scratch
cd "$SCRATCH" || exit
"$ROOT/scripts/lab" nvme --drives 4 -- bash -ec "$(declare -f show tour); tour"
