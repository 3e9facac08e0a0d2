# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Inherited sample reads: perf report on many threads, and what the portable form costs to write.
# shellcheck source=tools/testing/sample-read/lib.sh
. "$(dirname "$0")/../lib.sh"

need perf stock-perf peer-perf programs sample-read-selftests cost
build_programs main sample-read
build_sample_read_selftests host
build_peer_perf 7.3
enter_scratch

report() { measure "$1-$3" "$2" report --stdio -s comm -i "$3.data"; }

heading "Inherited sample reads: perf report, in CPU time"
for threads in 100000 1000000; do
	"$PROGRAMS/main/sample-read/threads" "$threads" "$threads.data"
	grep -q "Event count .*: $((10 * threads))\$" <<<"$("$PERF" report --stdio -s comm -i "$threads.data")" ||
		die "perf report has the wrong total of page faults for $threads threads"
done
for _ in 1 2 3 4 5; do
	report ours "$PERF" 100000
	report stock "$STOCK_PERF" 100000
	report ours "$PERF" 1000000
	[[ -z $PEER_PERF ]] || report peer "$PEER_PERF" 100000
done
report stock "$STOCK_PERF" 1000000
figure "100,000 threads, against unpatched $LINUX" "$(seconds ours-100000)" "$(seconds stock-100000)" s at-most 1.2
figure "1,000,000 threads, against 100,000" "$(seconds ours-1000000)" "$(seconds ours-100000)" s at-most 12
figure "Peak memory at 1,000,000 threads, against unpatched $LINUX" "$(megabytes ours-1000000)" \
	"$(megabytes stock-1000000)" MB at-most 1.02
[[ -z $PEER_PERF ]] ||
	figure "perf 7.3 on 100,000 threads, against ours" "$(seconds peer-100000)" "$(seconds ours-100000)" s at-least 30
rm ./*.data

heading "Inherited sample reads: perf record, in CPU time for each sample"
skip_unless_reads_are_inherited

# Each fault is a sample. A run with almost no faults is subtracted, to leave out the cost of starting and stopping.
PAGES=30000 ROUNDS=25
record() {
	local name=$1 perf=$2 pages
	shift 2
	for pages in 2 "$PAGES"; do
		rm -f perf.data
		measure "$name-$pages" "$perf" record -o perf.data -N --no-bpf-event -m 4M -c 1 "$@" \
			-e '{page-faults/inherit/,minor-faults/inherit/,task-clock/inherit/}:Su' "$WORKLOAD" threads "$pages" 0
	done
}
per_sample() { paste "$1-$PAGES" "$1-2" | awk -v samples=$((10 * PAGES)) '{ print ($1 - $3) / samples * 1e9 }'; }

for ((round = 0; round < ROUNDS; round++)); do
	record portable "$PERF"
	record stock "$STOCK_PERF"
	record portable-B "$PERF" -B
	record raw-B "$PERF" -B --read-values=raw
	record stock-B "$STOCK_PERF" -B
done
figure "Portable form, against unpatched $LINUX" "$(per_sample portable)" "$(per_sample stock)" ns at-most 1.1
figure "The same with -B (no pass for build ids)" "$(per_sample portable-B)" "$(per_sample stock-B)" ns at-most 1.1
figure "With -B, against our raw form" "$(per_sample portable-B)" "$(per_sample raw-B)" ns at-most 1.1
