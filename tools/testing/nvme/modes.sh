# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2086,SC2154
# Part of 40-nvme-fakes.sh: perf stat's modes never multiply a count or add up a gauge.

# one_of_each OPTION...: one row, one baseline and one reading for each event.
one_of_each() {
	local out
	plug_in '2.64.16=9000 2.64.16+=7'
	out=$(csv -e $HEAT,$READS "$@")
	expect_equal "$(counts "$out" $HEAT) $(counts "$out" $READS), $(smart_reads) reads" '310 7, 2 reads'
}
for mode in '' -a '-a -A' '-C 0' '-a --per-core' '-a --per-socket' '-a --per-node' '-a --per-thread' --no-scale; do
	check "counts with '$mode'" one_of_each $mode true
done
check "counts with no command" one_of_each --timeout 50
check_mixed "counts in a group" one_of_each -e '{nvme0/smart_avail_spare/,task-clock,duration_time}' true

on_threads() {
	local pid
	exec 8< <(exec "$PYTHON" -c 'import os, threading, time
for _ in range(3): threading.Thread(target=time.sleep, args=(60,)).start()
print(os.getpid(), flush=True)')
	read -ru 8 pid
	# shellcheck disable=SC2064 # the variable is gone by then
	trap "kill $pid" EXIT
	one_of_each -p "$pid" "$@" true
}
check "counts with -p on four threads" on_threads
check_mixed "counts with -p --per-thread" on_threads --per-thread -e task-clock

summary() {
	local out
	plug_in '2.1.2=299 2.1.2+=1 2.64.16+=7'
	out=$(intervals 3 --summary -e $HEAT,$READS)
	expect_equal "$(counts "$out" $HEAT), $(counts "$out" $READS)" '301 302 303 303, 7 7 7 21'
	expect_equal "$(smart_reads)" 4
}
check "a summary adds up counters, and shows a gauge's last reading" summary

repeats() {
	local out
	plug_in '@2:2.1.2=300 @4:2.1.2=310 @6:2.1.2=320 2.64.16+=7'
	out=$(csv -r 3 -e $HEAT,$READS true)
	expect_equal "$(counts "$out" $HEAT) $(counts "$out" $READS)" '310 7'
	plug_in '@2:2.1.2=300 @4:errno=4 @6:2.1.2=320'
	expect_equal "$(counts "$(csv -r 3 -e $HEAT true)" $HEAT)" 310
	plug_in '@2:2.1.2=300 @4:2.1.2=320 @6:errno=4'
	expect_equal "$(counts "$(csv -r 3 -e $HEAT true)" $HEAT)" 310
}
check "-r gives the mean of the runs that had a reading" repeats

# One unit of 512,000 bytes in four runs.
fraction_of_a_unit() {
	local out
	plug_in '2.48.16=9 @2:2.48.16+=1'
	out=$(csv -r 4 -M nvme_write_bandwidth true)
	expect_equal "$(counts "$out" nvme0/smart_data_units_written/)" 128000
	expect_between "$(metric "$out" nvme_write_bandwidth)" 0.1 1e9
}
check "-r keeps a mean of less than a unit" fraction_of_a_unit

# 100 commands between two answers that are at least 300 ms apart.
rate_of_repeats() {
	plug_in '2.80.16+=100 @1-9:hang=300'
	expect_between "$(metric "$(csv -r 2 -M nvme_write_iops true)" nvme_write_iops)" 1 334
}
check "-r gives rates over the time between the readings" rate_of_repeats

last_interval() {
	plug_in '2.64.16+=7 @2:hang=400'
	expect_equal "$(counts "$(csv -I 60000 --summary -e $READS sleep 0.2)" $READS)" '7 7'
}
check "the last interval waits for a slow drive" last_interval

metric_columns() {
	plug_in ''
	expect_equal "$(csv -a -A --metric-only -M nvme_temperature_celsius true | awk -F, '/^CPU[0-9]/ { print NF }' |
		uniq -c | awk '{ print $1 }')" "$(getconf _NPROCESSORS_ONLN)"
}
check "--metric-only has the same columns in each CPU's row" metric_columns

delay() {
	local out
	plug_in "fdp traffic=$SCRATCH/delay"
	: >delay
	# The workload goes on once perf has said that the delay is over.
	csv -D 700 -e $WRITTEN sh -c 'truncate -s 1000 delay
		until grep -q "Events enabled" delay.csv; do sleep 0.05; done
		truncate -s 1020 delay' >delay.csv
	expect_equal "$(counts "$(<delay.csv)" $WRITTEN)" 20
}
check "--delay leaves out what came before" delay

# The drive never answers after the delay, and the workload has ended within 2 s.
stuck_at_the_delay() {
	plug_in '@2:hang=36000000'
	expect_between "$(counts "$(csv -D 100 -e $READS,task-clock:u timeout 1.5 sh -c 'while :; do :; done')" task-clock:u)" 1 2000
}
check_mixed "a stuck drive costs other events nothing with --delay" stuck_at_the_delay

control() {
	local out
	plug_in "fdp traffic=$SCRATCH/control"
	rm -f ctl ack
	mkfifo ctl ack
	: >control
	out=$(csv -D -1 --control fifo:ctl,ack -e $WRITTEN "$@" bash -c 'exec 3>ctl 4<ack
		tell() { echo "$1" >&3; read -ru 4; }
		grow() { truncate -s "+$1" control; }
		grow 1000; tell enable; grow 1; tell disable; grow 1000; tell enable; grow 20; tell disable; grow 1000')
	expect_equal "$(total "$out" $WRITTEN)" 21
}
check "--control counts only while enabled" control
check "--control with intervals" control -I 200

json() {
	plug_in '2.64.16+=7 2.1.2=250'
	perf stat -j -I 200 --interval-count 2 -e $READS -M nvme_temperature_celsius | "$PYTHON" -c '
import json, sys
rows = [json.loads(line) for line in sys.stdin]
assert [(float(row["counter-value"]), row["unit"]) for row in rows] == [(7, ""), (250, "K")] * 2, rows
assert abs(float(rows[1]["metric-value"]) + 23.15) < 0.01, rows'
}
check "JSON" json

# round_trip OPTION...: the report needs no drive, and prints what the recording did.
round_trip() {
	local live again event
	plug_in 'fdp 2.1.2+=1 2.32.16+=3 22.0.16+=10 22.16.16+=15;2.1.2=280'
	live=$(perf stat -x, "$@" -e smart_temperature,nvme0/smart_data_units_read/ \
		-M nvme_write_amplification:nvme0 record -o stat.data sleep 0.5)
	again=$("$PERF" stat -x, report -i stat.data 2>&1)
	expect_match "$(counts "$live" $HEAT)" '^312'
	expect_match "$again" '1536000,B,nvme0/smart_data_units_read/'
	for event in $HEAT nvme1/smart_temperature/ nvme0/smart_data_units_read/; do
		expect_equal "$(counts "$again" "$event")" "$(counts "$live" "$event")"
	done
	expect_match "$(metric "$again" nvme_write_amplification)" '^1.50'
}
check "stat record and report" round_trip
check "stat record and report, with intervals" round_trip -I 200
check "stat record and report, for each CPU" round_trip -a -A -I 200
check_mixed "stat record and report, with other events" round_trip -e task-clock,duration_time
