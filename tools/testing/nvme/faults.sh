# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2086,SC2154
# Part of 40-nvme-fakes.sh: what reaches the kernel, and what perf prints when drives fail.
# tools/lib/perfx/nvme/tests/drive_test.cpp has a case for each fault known from the field.

commands_sent() {
	plug_in 'fdp ocp zns log00 bf.0.2=9 overrun'
	expect_equal "$(counts "$(intervals 3 -a -M nvme -e zns_nrzid,error_count,ocp_unaligned_io \
		-e endurance_percent_used,fdp_mbe,smart_media_errors)" nvme0/zns_nrzid/)" '9 9 9'
	# A baseline and three intervals of each log. Timeouts stay the kernel's.
	expect_equal "$(awk '$2 == "opcode=02" && $3 != "id=00" { print $3, $5, $6 }' "$SENT" | sort | uniq -c | xargs)" \
		"$(printf '4 id=%s rae=%s timeout=0\n' 01 1 02 0 09 0 22 0 bf 1 c0 0 | xargs)"
	expect_no_match "$(grep -Ev '^look|opcode=(02|06|0a) ' "$SENT")" .
}
check "one Get Log Page for each log and interval, and only harmless commands" commands_sent

rejected_once() {
	plug_in ''
	expect_equal "$(counts "$(csv -r 3 -e ocp_unaligned_io,ocp_total_nuse true)" nvme0/ocp_total_nuse/)" '?'
	expect_lines "$(<"$SENT")" rejected 1
}
check "a rejected command is not repeated" rejected_once

# trouble SCRIPT COUNTS MESSAGE
trouble() {
	local out
	plug_in "2.64.16+=10 $1;2.64.16+=1"
	out=$(intervals 5 -e smart_host_read_commands,duration_time)
	expect_equal "$(counts "$out" $READS)" "$2"
	expect_equal "$(counts "$out" nvme1/smart_host_read_commands/)" '1 1 1 1 1'
	expect_lines "$out" '^nvme0: ' 1
	expect_match "$out" "^nvme0: $3"
}
check "a reset costs one drive's readings and one message" \
	trouble '@3:errno=4 @4:status=0x370' '10 - - 30 10' 'Get Log Page'
check "so does a removal" trouble @3:remove '10 - - - -' 'the drive was removed'
# Were perf to wait for the drive, or at its exit, the suite would not end.
check "so does a hang" trouble @3:hang=36000000 '10 - - - -' 'the drive did not answer in time'

no_numbers() {
	local out
	plug_in '2.1.2=0 2.64.16=9000 2.64.16+=10 @3:2.64.16=5'
	out=$(intervals 3 -e $READS -M nvme_temperature_celsius)
	expect_equal "$(counts "$out" $HEAT), $(counts "$out" $READS)" '- - -, 10 - 10'
	expect_no_match "$out" '-273'
	expect_no_match "$(perf stat -e $HEAT true)" 'watchdog'
}
check "0 K and a counter that steps back print as not counted" no_numbers

unprivileged() {
	local out
	plug_in 'unprivileged hwmon'
	expect_equal "$(counts "$(csv -e $HEAT true)" $HEAT)" 310
	expect_refusal CAP_SYS_ADMIN perf stat -e $READS true
	expect_refusal CAP_SYS_ADMIN perf stat -a --per-thread -e $READS true
	out=$(csv -M nvme true)
	expect_match "$(metric "$out" nvme_temperature_celsius)" '^36\.[89]$'
	expect_lines "$out" CAP_SYS_ADMIN 1
}
check "without privilege, temperatures work and other events name the capability" unprivileged
