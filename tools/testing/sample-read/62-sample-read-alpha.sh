# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Recording on our Linux 6.12 in the Alpha guest: software events, and the model's two counters.
# Statistical: see scripts/test.
# shellcheck source=tools/testing/sample-read/lib.sh
. "$(dirname "$0")/sample-read/lib.sh"

need alpha-tools stock-perf sample-read-selftests
build_sample_read_selftests alpha CC="${ALPHA_CROSS}gcc"
enter_scratch
cp "$WORKLOAD" "$SELFTESTS"/inherit_{sample_read,stat} "$HERE/guest.sh" .

LOOPS=1000000
for cpus in 1 2; do
	"$ROOT/scripts/lab" alpha --repeatable --cpus "$cpus" --timeout 300 -- ./guest.sh "$LOOPS" >&2
done

selftest_results kselftest <inherit_sample_read.tap
selftest_results kselftest <inherit_stat.tap

# recorded NAME: with no warning, and unpatched perf reads the same periods as the guest's.
recorded() {
	expect_no_match "$(grep -v '^\[ perf record' "$1.errors")" .
	diff "$1.periods" <(periods "$STOCK_PERF" "$1.data")
}

# expect_instructions LOOPS: the lines of NAME COUNT on standard input add up, for worker N, to the
# two instructions in each of its N * LOOPS turns. A change of name falls between two samples, and the
# counters also see the kernel: timer ticks, and the way into and out of each sample's interrupt.
expect_instructions() {
	awk -v loops="$1" -v most="${2:-1.08}" '{ sum[$1] += $2 } END {
		for (n = 1; n <= 4; n++) {
			share = sum["w" n] / (2 * n * loops)
			if (share < 0.97 || share > most) { printf "w%d has %.4f of its instructions\n", n, share; wrong = 1 }
		}
		exit wrong }'
}

# counts_of EVENT_REGEX FILE: lines of NAME COUNT.
counts_of() { awk -v event="^$1" '$NF ~ event { print $1, $(NF - 1) }' "$2"; }

faults_are_exact() {
	recorded "faults-$1"
	expect_workers 100 <"faults-$1.periods"
}

counters_are_right() {
	recorded "counters-$1"
	# Two CPUs also spin while they wait for each other, with interrupts off.
	if [[ $1 == migrate ]]; then
		counts_of instructions "counters-$1.periods" | expect_instructions "$LOOPS" 1.3
		return
	fi
	counts_of instructions "counters-$1.periods" | expect_instructions "$LOOPS"
	# The leader overflows every 20000 cycles; the interrupt comes a little later.
	expect_equal "$(counts_of cycles "counters-$1.periods" | awk '/^w[1-4]/ && ($2 < 5000 || $2 > 40000)' | head)" ""
}

for scenario in threads forks migrate reuse exec; do
	check "$scenario: exact page faults" faults_are_exact "$scenario"
	check "$scenario: {cycles,instructions}:S gives each worker's instructions" counters_are_right "$scenario"
done

raw_counters() {
	counts_of instructions counters-raw.periods | expect_instructions "$LOOPS"
	expect_refusal 'incompatible file format' periods "$STOCK_PERF" counters-raw.data
}
check "raw counters are read by the guest's perf, and refused by unpatched perf" raw_counters

# Two groups take turns on the two counters, so between them they see every instruction once.
multiplexed() {
	local group
	recorded multiplexed
	counts_of 'i[12]' multiplexed.periods | expect_instructions $((4 * LOOPS))
	# A worker lives for a few turns only, so it is of all 80 * LOOPS instructions that each sees a tenth.
	for group in i1 i2; do
		counts_of "$group" multiplexed.periods |
			awk -v least=$((8 * LOOPS)) '/^w[1-4]/ { sum += $2 } END { print sum; exit sum < least }'
	done
	# A thread's final count also has the 200 page faults that it takes to set itself up.
	thread_totals <multiplexed.threads | awk '$2 ~ /^i[12]/ { sum[$1] += $3 } END { for (tid in sum) print sum[tid] }' |
		sort -n | awk '{ print "w" NR, $1 }' | expect_instructions $((4 * LOOPS)) 1.3
}
check "multiplexed groups share each worker's instructions" multiplexed

final_counts() {
	recorded "$1"
	expect_thread_totals 100 <"$1.threads"
}
check "report -T is right for -s with :S" final_counts stat-group
check "report -T is right for -s with several events and no :S, with no warning" final_counts stat-separate
