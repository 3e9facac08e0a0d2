# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# For the sample read suites: checking perf's output against the way that the workload is built.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"

HERE=$ROOT/tools/testing/sample-read
DATA=$HERE/data
FIELDS=comm,tid,period,event
# A clock takes the samples, and the page faults are only read.
GROUP='{cpu-clock,task-clock,page-faults}:Su'
CLOCKED=(-e "$GROUP" -c 250000)
STRAY_FAULTS=0
export PERF_CONFIG=/dev/null PERF_PAGER=cat

# Moves to an empty folder, which also takes perf's cache of build ids.
enter_scratch() {
	make_scratch
	cd "$SCRATCH" || exit
	export HOME=$SCRATCH
}

# periods PERF FILE [OPTION...]: a line for each period, with the FIELDS.
periods() { "$1" script -f -F "$FIELDS" -i "${@:2}"; }

# faults_by_worker: of the periods on standard input, the page faults of w1 to w4, then the others'.
faults_by_worker() {
	awk 'length($(NF - 1)) > 18 { wrapped++ }
		$NF ~ /^page-faults/ { sum[$1 ~ /^w[1-4]$/ ? $1 : "rest"] += $(NF - 1) }
		END { if (wrapped) print "-1 wrapped"
			else printf "%.0f %.0f %.0f %.0f %.0f\n", sum["w1"], sum["w2"], sum["w3"], sum["w4"], sum["rest"] }'
}

# expect_workers [PAGES [MOST_OTHERS]]: the periods on standard input are those of one workload. Its
# workers take 800 more faults under another name, and a program takes a few hundred to start.
expect_workers() {
	local pages=${1:-1000} most=${2:-1700} totals worker extra
	read -ra totals < <(faults_by_worker)
	for worker in 1 2 3 4; do
		extra=$((${totals[worker - 1]:-0} - worker * pages))
		((extra >= 0 && extra <= STRAY_FAULTS)) ||
			fail "expected 1 to 4 times $pages faults, got: ${totals[*]}" || return
	done
	((totals[4] >= 800 && totals[4] <= most)) || fail "${totals[4]} faults outside the workers"
}

# thread_totals: the table at the end of 'perf report -T', as lines of TID EVENT COUNT.
thread_totals() {
	awk '$2 == "PID" { for (i = 4; i <= NF; i++) names[i - 1] = $i; table = 1; next }
		table { for (i = 3; i <= NF; i++) print $2, names[i], $i }'
}

# expect_thread_totals PAGES: 'perf report -T' on standard input is that of 'workload threads'.
expect_thread_totals() {
	local pages=$1 counts worker
	mapfile -t counts < <(thread_totals | awk '$2 ~ /^page-faults/ { print $3 }' | sort -n)
	expect_equal "${#counts[@]} threads" "4 threads" || return
	for worker in 1 2 3 4; do
		((counts[worker - 1] >= worker * pages + 200 && counts[worker - 1] < worker * pages + 250)) ||
			fail "the threads' faults are ${counts[*]}" || return
	done
}

# selftest_results PREFIX: a kselftest's output as our TAP. One that ends early has failed.
selftest_results() {
	awk -v prefix="$1" '/^(not )?ok [0-9]+ / { sub(/ok [0-9]+ /, "ok - " prefix ": "); print; next }
		/^# Totals:/ { ended = 1 }
		/^#/ && !/RUN|  OK  |Totals|PASSED|Starting/
		END { if (!ended) print "not ok - " prefix ": ended early" }'
}

# Fails, and prints why, if this machine cannot make the recordings.
can_inherit_reads() {
	"$PERF" record -N -e page-faults:Su -o probe.data true 2>probe.log ||
		fail "perf_event_open() is not allowed here" || return
	! grep -q 'cannot inherit' probe.log || fail "this kernel is older than 6.12"
}
