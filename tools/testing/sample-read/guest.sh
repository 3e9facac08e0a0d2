#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# guest.sh LOOPS: on one CPU or two in the Alpha guest, makes the recordings and reads them with the guest's perf.
# Each leaves NAME.data, NAME.periods, NAME.threads and NAME.errors for the suite to check.

loops=$1
# A throttled leader would leave long stretches without a sample.
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent

# record NAME OPTION...
record() {
	name=$1
	shift
	{
		perf record -N -B --no-bpf-event -o "/tmp/$name.data" "$@" &&
			perf script -F comm,tid,period,event -i "/tmp/$name.data" >"$name.periods" &&
			perf report -T -s comm -i "/tmp/$name.data" >"$name.threads" &&
			cp "/tmp/$name.data" .
	} 2>"$name.errors"
}

counters() { record "counters-$1" -e '{cycles,instructions}:S' -c 20000 ./workload "$1" 0 0 "$loops"; }

# On counted time the CPUs take turns, and one that waits for the other runs up instructions.
if [ "$(nproc)" = 1 ]; then
	for scenario in threads forks reuse exec; do counters "$scenario"; done
	record counters-raw -e '{cycles,instructions}:S' -c 20000 --read-values=raw ./workload exec 0 0 "$loops"
	record multiplexed -e '{cycles/name=c1/,instructions/name=i1/}:S' -e '{cycles/name=c2/,instructions/name=i2/}:S' \
		-c 20000 -s ./workload threads 0 0 "$((4 * loops))"
	exit
fi

./inherit_sample_read >inherit_sample_read.tap 2>&1
./inherit_stat >inherit_stat.tap 2>&1

for scenario in threads forks migrate reuse exec; do
	record "faults-$scenario" -e '{page-faults,task-clock}:Su' -c 1 -m 1M ./workload "$scenario" 100 0
done
counters migrate
record stat-group -s -e '{page-faults,task-clock,cpu-clock}:Su' -c 50 ./workload threads 100 0
record stat-separate -s -e page-faults/period=50/u,task-clock:u,cpu-clock:u -c 1000000 ./workload threads 100 0
