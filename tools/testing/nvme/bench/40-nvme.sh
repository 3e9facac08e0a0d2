# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What NVMe events cost. Documentation/measurements.md has the method.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"
# shellcheck source=tools/testing/nvme/drives.sh
. "$ROOT/tools/testing/nvme/drives.sh"

make_scratch
need perf stock-perf programs
build_programs main nvme
cd "$SCRATCH" || exit
heading "NVMe events: CPU time"

CPU_TIME=("$PYTHON" -IS "$ROOT/tools/testing/nvme/bench/cpu_time.py")
READINGS=300

# per_reading ROUNDS EVENTS PERF...: sets WORDS to cpu_time.py's arguments for a short and a long
# run. Their difference is READINGS readings, without the start.
per_reading() {
	local stat=("${@:3}" stat '-x,' -e "$2" -I 10 --interval-count)
	WORDS=("$1" "${stat[@]}" 1 ::: "${stat[@]}" $((1 + READINGS)))
}

against_nvme_cli() {
	local times short long theirs
	per_reading 3 "$2" perf
	times=$("$ROOT/scripts/lab" nvme -- "${CPU_TIME[@]}" "${WORDS[@]}" ::: \
		sh -ec 'for _ in 0 1 2 3 4 5 6 7 8 9; do nvme smart-log -o json /dev/nvme0; done')
	read -r short long theirs <<<"$times"
	figure "$1" $((theirs / 10)) $(((long - short) / READINGS)) us at-least 50
}

# The cost of one drive's reading, among this many drives.
per_drive() {
	local times short long sysfs=$SCRATCH/sys$1
	mkdir "$sysfs"
	ln -s /sys/{bus,devices,fs,kernel} "$sysfs"
	per_reading 3 smart_temperature,smart_data_units_written env "SYSFS_PATH=$sysfs" \
		"FAKE_NVME=$(printf '%*s' $(($1 - 1)) '' | tr ' ' ';')" "LD_PRELOAD=$PROGRAMS/main/nvme/fake-kernel.so" "$PERF"
	times=$("${CPU_TIME[@]}" "${WORDS[@]}")
	read -r short long <<<"$times"
	ratio $((long - short)) $((READINGS * $1))
}

if nvme_lab_runs_here; then
	against_nvme_cli "nvme smart-log / perf, 1 event (in the lab)" nvme0/smart_temperature/
	against_nvme_cli "nvme smart-log / perf, 13 events (in the lab)" "$(printf 'nvme0/smart_%s/\n' temperature \
		data_units_{read,written} host_{read,write}_commands ctrl_busy_time power_{cycles,on_hours} \
		unsafe_shutdowns media_errors num_err_log_entries {warning_temp,crit_comp}_time | paste -sd,)"
else
	echo "No comparison with nvme-cli: the guest needs $NVME_LAB_NEEDS."
fi

times=$("${CPU_TIME[@]}" 500 "$PERF" stat true ::: "$STOCK_PERF" stat true)
read -r ours stock <<<"$times"
figure "perf stat true: ours / unpatched" "$ours" "$stock" us at-most 1.02

few=$(per_drive 4)
for drives in 16 64; do
	figure "a drive's reading: among $drives fake drives / among 4" "$(per_drive $drives)" "$few" us at-most 1.25
done
