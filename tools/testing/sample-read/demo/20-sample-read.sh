# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Inherited sample reads: each thread's count beside the truth, in our perf and in Debian's perf 6.1.
# shellcheck source=tools/testing/sample-read/lib.sh
. "$(dirname "$0")/../lib.sh"

need perf peer-perf:6.1 sample-read-selftests
build_sample_read_selftests host
enter_scratch
ln -s "$PERF" perf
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
show "perf report --stdio | grep '^# Periods cover'"

printf '\n%-44s %8s %8s %8s %8s\n' "Page faults" w1 w2 w3 w4 "The truth" 1000 2000 3000 4000
row "This perf" perf perf.data
[[ -z $PEER_PERF ]] || row "Debian's perf 6.1, on the same file" "$PEER_PERF" perf.data
