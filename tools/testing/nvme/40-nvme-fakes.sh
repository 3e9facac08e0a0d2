# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# The real perf and libnvme on scripted fake drives: modes, output, faults and commands sent.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"
# shellcheck source=tools/testing/nvme/drives.sh
. "$ROOT/tools/testing/nvme/drives.sh"
# shellcheck source=tools/testing/nvme/csv.sh
. "$ROOT/tools/testing/nvme/csv.sh"

make_scratch
prepare_fakes
cd "$SCRATCH" || exit
export LC_ALL=C
if ! "$PERF" check feature -q libnvme; then
	skip "NVMe events on fake drives" "perf was built without libnvme"
	exit
fi

HEAT=nvme0/smart_temperature/
READS=nvme0/smart_host_read_commands/
WRITTEN=nvme0/fdp_hbmw/

perf() { "${FAKES[@]}" "$PERF" "$@" 2>&1; }
csv() { perf stat -x, "$@"; }
# intervals COUNT OPTION...: they are long enough for a fake to answer in time on a busy machine.
intervals() { csv -I 200 --interval-count "$@"; }
smart_reads() { grep -c 'nvme0 opcode=02 id=02' "$SENT"; }

# check_mixed NAME COMMAND...: a check that needs the kernel's events too.
check_mixed() {
	if "$PERF" stat -e task-clock true &>/dev/null; then check "$@"; else skip "$1" "perf_event_open is refused"; fi
}

# shellcheck source=tools/testing/nvme/naming.sh
. "$ROOT/tools/testing/nvme/naming.sh"
# shellcheck source=tools/testing/nvme/modes.sh
. "$ROOT/tools/testing/nvme/modes.sh"
# shellcheck source=tools/testing/nvme/faults.sh
. "$ROOT/tools/testing/nvme/faults.sh"
