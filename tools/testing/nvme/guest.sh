# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# guest.sh ROOT: the checks of 41-nvme-lab.sh. The file "trace" is QEMU's, and grows as they run.
set -euo pipefail
# shellcheck source=scripts/lib/tap.sh
. "$1/scripts/lib/tap.sh"
# shellcheck source=tools/testing/nvme/csv.sh
. "$1/tools/testing/nvme/csv.sh"

csv() { perf stat -x, "$@" 2>&1; }
# write DRIVE MEBIBYTES
write() { dd if=/dev/zero of="/dev/$1n1" bs=1M count="$2" oflag=direct status=none; }
# await FILE REGEX COUNT: until that many lines match.
await() { until (($(grep -Ec -- "$2" "$1") >= $3)); do sleep 0.05; done; }
export -f write await

temperature() { expect_match "$(perf stat -e nvme0/smart_temperature/ -- sleep 1 2>&1)" '^ +323 K +nvme0/smart_temperature/'; }
check "nvme0/smart_temperature/ is 323 K" temperature

until_interrupted() {
	local pid
	# A background job would otherwise ignore SIGINT until perf sets its handler.
	set -m
	perf stat -x, -e nvme0/smart_temperature/ -o /tmp/interrupted &
	pid=$!
	until [[ $(readlink "/proc/$pid"/fd/*) == */dev/nvme0* ]]; do sleep 0.1; done
	sleep 1.2
	kill -INT "$pid"
	wait "$pid" || expect_equal $? 130
	expect_equal "$(counts "$(</tmp/interrupted)" nvme0/smart_temperature/)" 323
}
check "with no command it runs until Ctrl-C" until_interrupted

known_bytes() {
	local out bytes=$((40 << 20))
	write nvme1 3
	out=$(csv -e smart_data_units_written,nvme_FULL/ocp_physical_media_units_written/,task-clock \
		-M nvme_write_amplification:FULL bash -c 'write nvme1 40')
	expect_between "$(counts "$out" nvme1/smart_data_units_written/)" $((bytes - 512000)) $((bytes + 512000))
	expect_equal "$(counts "$out" nvme1/fdp_hbmw/)" $bytes
	expect_equal "$(counts "$out" nvme_FULL/ocp_physical_media_units_written/)" $bytes
	expect_equal "$(counts "$out" nvme0/smart_data_units_written/)" 0
	expect_equal "$(metric "$out" nvme_write_amplification)" 1.00
}
check "40 MiB written show in SMART, FDP and OCP" known_bytes

# EVENT:KEY[:SCALE], where KEY is nvme-cli's.
SMART_FIELDS=(critical_warning:critical_warning temperature:temperature avail_spare:avail_spare
	spare_thresh:spare_thresh percent_used:percent_used
	endu_grp_crit_warn_sumry:endurance_grp_critical_warning_summary
	data_units_read:data_units_read:512000 data_units_written:data_units_written:512000
	host_read_commands:host_read_commands host_write_commands:host_write_commands
	ctrl_busy_time:controller_busy_time:60 power_cycles:power_cycles power_on_hours:power_on_hours
	unsafe_shutdowns:unsafe_shutdowns media_errors:media_errors num_err_log_entries:num_err_log_entries
	warning_temp_time:warning_temp_time:60 crit_comp_time:critical_comp_time:60
	thm_temp1_trans_count:thm_temp1_trans_count thm_temp2_trans_count:thm_temp2_trans_count
	thm_temp1_total_time:thm_temp1_total_time thm_temp2_total_time:thm_temp2_total_time)

agrees_with_nvme_cli() {
	local field event key scale events=() name value
	local -A ours theirs
	# A limit below the temperature raises a critical warning.
	echo 20000 >"$(echo /sys/class/nvme/nvme1/hwmon*)/temp1_max"
	for field in "${SMART_FIELDS[@]}"; do
		events+=(-e "nvme1/smart_${field%%:*},lifetime,name=${field%%:*}/")
	done
	while IFS=, read -r value _ name _; do ours[$name]=$value; done < <(csv "${events[@]}" true)
	while read -r name value; do theirs[$name]=$value; done < <(nvme smart-log -o json /dev/nvme1 |
		tr -d '",' | tr : ' ' | grep '[0-9]')
	for field in "${SMART_FIELDS[@]}"; do
		IFS=: read -r event key scale <<<"$field"
		expect_equal "$event ${ours[$event]}" "$event $((${theirs[$key]} * ${scale:-1}))"
	done
	expect_equal "${#theirs[@]} fields, warning ${ours[critical_warning]}" "${#SMART_FIELDS[@]} fields, warning 2"
}
check "every SMART field agrees with nvme smart-log" agrees_with_nvme_cli

# traced COMMAND...: runs it, and sets OUT to its output and SENT to what QEMU received meanwhile.
traced() {
	local before
	before=$(wc -l <trace)
	OUT=$("$@")
	SENT=$(tail -n "+$((before + 1))" trace)
}

one_command() {
	local events=(temperature data_units_{read,written} host_{read,write}_commands ctrl_busy_time
		power_{cycles,on_hours} unsafe_shutdowns media_errors num_err_log_entries {warning_temp,crit_comp}_time)
	events=("${events[@]/#/-envme0/smart_}")
	traced csv -a -I 300 --interval-count 5 "${events[@]/%//}"
	expect_lines "$OUT" ',nvme0/smart_' $((13 * 5))
	# The sixth is the baseline.
	expect_lines "$SENT" pci_nvme_admin_cmd 6
	expect_lines "$SENT" 'pci_nvme_get_log .* lid 0x2 ' 6
}
check "13 SMART events cost one command an interval, by QEMU's trace" one_command

harmless_listing() {
	local errors=(csv -e 'nvme2/smart_num_err_log_entries,lifetime,name=errors/' true) before
	before=$(counts "$("${errors[@]}")" errors)
	traced perf list --details nvme
	expect_match "$OUT" 'nvme_nvme1/config=0x2100000/'
	expect_match "$OUT" 'nvme_nvme1/config=0x1010005/'
	expect_no_match "$OUT" 'nvme_nvme0/config=0x[245][0-9a-f]{6}|nvme_nvme2/config=0x[1245][0-9a-f]{6}'
	expect_match "$SENT" pci_nvme_admin_cmd
	expect_no_match "$SENT" 'pci_nvme_err|lid 0xc0'
	# Linux's target counts what it rejects: here one try, for the OCP event that is named.
	expect_equal "$(counts "$(csv -r 2 -e nvme2/ocp_unaligned_io/ true)" nvme2/ocp_unaligned_io/)" '?'
	expect_equal "$(counts "$("${errors[@]}")" errors)" $((before + 1))
}
check "perf list hides what a drive lacks, and raises no error count" harmless_listing

no_thermometer() {
	local out
	out=$(csv -M nvme:nvme2 bash -c 'write nvme2 2')
	expect_equal "$(counts "$out" nvme2/smart_temperature/)" -
	expect_between "$(counts "$out" nvme2/smart_host_write_commands/)" 1 512
}
check "a drive that reports 0 K has no temperature, and its counters work" no_thermometer

unprivileged() {
	local as_user=(setpriv --reuid 1000 --regid 1000 --clear-groups /tmp/perf stat '-x,')
	cp "$(command -v perf)" /tmp/perf
	cd /
	expect_match "$("${as_user[@]}" -e nvme0/smart_temperature/ true 2>&1)" '^323,K,'
	expect_refusal CAP_SYS_ADMIN "${as_user[@]}" -e nvme0/smart_power_cycles/ true
	expect_refusal CAP_SYS_ADMIN setpriv --bounding-set -sys_admin perf stat -e nvme0/smart_power_cycles/ true
}
check "without privilege, the temperature works and other events name the capability" unprivileged

own_suite() { expect_lines "$(perf test 'NVMe PMU' 2>&1)" ': Ok$' 6; }
check "perf test's suite passes" own_suite

# during SCRIPT: sets OUT to the intervals printed while the script ran. In the script, "pass ROW"
# waits for three more such rows: on a busy host any reading may be late, so no sleep would do.
during() {
	csv -I 100 -e nvme0/smart_temperature/,nvme1/smart_temperature/,nvme1/fdp_hbmw/ bash -ec '
		pass() { await /tmp/during "$1" $(($(grep -Ec "$1" /tmp/during) + 3)); }
		pass 323,K,nvme1; '"$1" >/tmp/during
	OUT=$(</tmp/during)
}

reset() {
	during 'write nvme1 5; echo 1 >/sys/class/nvme/nvme1/reset_controller; write nvme1 7
		pass "[0-9],B,nvme1"'
	expect_equal "$(total "$OUT" nvme1/fdp_hbmw/)" $((12 << 20))
	expect_match "$(counts "$OUT" nvme1/smart_temperature/)" '^(323|-)( 323| -)+$'
}
check "a controller reset loses no bytes" reset

removal() {
	local since
	during 'echo 1 >/sys/class/nvme/nvme1/device/remove; pass 323,K,nvme0; pass 323,K,nvme0'
	since=$(tac <<<"$OUT" | sed '/323,K,nvme1/,$d')
	expect_match "$(counts "$since" nvme1/smart_temperature/)" '^- - -'
	expect_match "$since" 323,K,nvme0
	expect_match "$OUT" '^nvme1: '
	expect_between "$(awk '/^nvme1: / { n++ } END { print n + 0 }' <<<"$since")" 0 1
}
check "a removal costs only that drive's readings, with one message" removal
