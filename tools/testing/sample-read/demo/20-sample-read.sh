# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Inherited sample reads: each thread's count beside the truth, in our perf and in unpatched perf.
# shellcheck source=tools/testing/sample-read/lib.sh
. "$(dirname "$0")/../lib.sh"

need perf old-perf sample-read-selftests
build_sample_read_selftests host
enter_scratch
ln -s "$PERF" perf
ln -s "$OLD_PERF" perf-6.12
cp "$WORKLOAD" .
PATH=$PWD:$PATH

# row LABEL PERF FILE: each worker's page faults, added up as perf report does, modulo 2^64.
row() {
	local name period event
	local -A sum=()
	while read -r name _ period event; do
		[[ $event != page-faults* ]] || sum[$name]=$((${sum[$name]:-0} + period))
	done < <("$2" script -f -F comm,tid,period,event -i "$3")
	printf '%-44s' "$1"
	printf ' %8d' "${sum[w1]:-0}" "${sum[w2]:-0}" "${sum[w3]:-0}" "${sum[w4]:-0}"
	echo
}

heading "Inherited sample reads: exact counts for each thread"
skip_unless_reads_are_inherited
echo "Four threads move between CPUs. Thread wN takes N * 1000 page faults; a clock takes the samples."
show "perf record -q -o perf.data -e '{cpu-clock,page-faults}:Su' -c 250000 ./workload migrate"
show "perf report --header-only | grep 'sample reads'"
show "perf report -q --group -F period,comm --comms w1,w2,w3,w4 -s comm"
show "perf-6.12 record -q -o old.data -e '{cpu-clock/inherit/,page-faults/inherit/}:Su' -c 250000 ./workload migrate"
show "perf inject -i old.data -o converted.data"

printf '\n%-44s %8s %8s %8s %8s\n' "Page faults" w1 w2 w3 w4 "The truth" 1000 2000 3000 4000
row "Our file, read by our perf" perf perf.data
row "Our file, read by unpatched 6.12" perf-6.12 perf.data
row "6.12's file, read by our perf" perf old.data
row "6.12's file, read by unpatched 6.12" perf-6.12 old.data
row "6.12's file, converted, then read by 6.12" perf-6.12 converted.data

printf '\nRaw values are marked, so that other versions refuse them.\n'
show "perf record -q -o raw.data --read-values=raw -e '{cpu-clock,page-faults}:Su' ./workload migrate"
show "perf-6.12 script -i raw.data 2>&1 || true"
