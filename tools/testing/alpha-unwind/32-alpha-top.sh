# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# perf top on a terminal of the Alpha, while sha256sum is busy.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"

need alpha-qemu alpha-kernel alpha-root

# shows_busy_first "LAB OPTIONS" EVENT [OPTION...]
shows_busy_first() {
	local lab event=$2
	read -ra lab <<<"$1"
	shift 2
	# With two processors, perf has one to itself.
	"$PYTHON" "$ROOT/tools/testing/alpha-unwind/drive.py" \
		"PerfTop.*$event"'.*\n-+\n+ +[0-9.]+% +busybox +\[\.\] sha256_process_block' \
		"$ROOT/scripts/lab" alpha "${lab[@]}" --timeout 300 -- \
		sh -c "sha256sum /dev/zero & exec perf top -d 1 $*"
}
make_scratch
cd "$SCRATCH" || exit
check "perf top shows the busy function first on an EV6" shows_busy_first "--cpu-type ev6" cpu-clock
# On counted time, each refresh would wait for the model to run a billion instructions.
check "and with cycles:p on an EV67" shows_busy_first --host-time cycles:p -e cycles:p
