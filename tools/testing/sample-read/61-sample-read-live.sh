# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Recording on this machine's kernel: each kind of thread history, and each mode of perf record.
# Statistical: see scripts/test.
# shellcheck source=tools/testing/sample-read/lib.sh
. "$(dirname "$0")/sample-read/lib.sh"
# shellcheck source=tools/testing/sample-read/modes.sh
. "$HERE/modes.sh"

need perf stock-perf sample-read-selftests
build_sample_read_selftests host
enter_scratch
# A kernel that reclaims or moves a page makes the workload fault on it once more.
STRAY_FAULTS=3

if ! why=$(can_inherit_reads); then
	skip "live recordings" "$why"
	exit
fi

in_new_folder() {
	cd "$(mktemp -d -p "$SCRATCH")"
	"$@"
}
live() { check "$1" in_new_folder "${@:2}"; }
record() { "$PERF" record -N -o perf.data "$@"; }

"$SELFTESTS/inherit_sample_read" 2>&1 | selftest_results kselftest || true
"$SELFTESTS/inherit_stat" -v sample_read 2>&1 | selftest_results kselftest || true

# history_is_exact SCENARIO: in our two forms, and as unpatched perf records it.
history_is_exact() {
	record "${CLOCKED[@]}" "$WORKLOAD" "$1"
	periods "$PERF" perf.data | expect_workers
	periods "$STOCK_PERF" perf.data | expect_workers
	record "${CLOCKED[@]}" --read-values=raw "$WORKLOAD" "$1"
	periods "$PERF" perf.data | expect_workers
	"$STOCK_PERF" record -N -o perf.data -e '{cpu-clock/inherit/,page-faults/inherit/}:Su' -c 250000 "$WORKLOAD" "$1"
	periods "$PERF" perf.data | expect_workers
}

for scenario in threads forks migrate reuse exec; do
	if [[ $scenario == reuse ]] && ! why=$("$WORKLOAD" reuse 2 0 2>&1); then
		skip "$scenario: exact counts" "$why"
	else
		live "$scenario: exact counts" history_is_exact "$scenario"
	fi
done

mode_keeps_the_promise() {
	local expected=right files
	[[ $1 != *raw* ]] || expected=refused
	record_in_mode "$1"
	files=(perf.data*)
	[[ $1 != *--switch-output ]] || expect_equal "${#files[@]} files" "2 files"
	expect_equal "$(verdict "$PERF" "$1")" right
	expect_equal "$(verdict "$STOCK_PERF" "$1")" "$expected"
	[[ $1 == *raw* ]] || return 0
	mkdir converted
	for file in "${files[@]}"; do
		"$PERF" inject -i "$file" -o "converted/$file"
	done
	cd converted
	expect_equal "$(verdict "$STOCK_PERF" "$1")" right
}

for mode in "${MODES[@]}"; do
	if why=$(obstacle "$mode") && [[ -n $why ]]; then
		skip "record $mode" "$why"
	else
		live "record ${mode:-with no option}: unpatched perf is right or refuses" mode_keeps_the_promise "$mode"
	fi
done

single_event() {
	record -e page-faults:Su -c 1 --running-time "$WORKLOAD" threads 100
	periods "$STOCK_PERF" perf.data | expect_workers 100
	expect_match "$("$PERF" report --header-only)" '^# sample reads +: inherited events, portable form'
}
live "a single event is portable, and the header says so" single_event

several_samplers() {
	expect_match "$(record -e '{cpu-clock/period=250000/,page-faults/period=7/}:Su' "$WORKLOAD" migrate 2>&1)" 'written raw'
	expect_equal "$(verdict "$PERF" "") $(verdict "$STOCK_PERF" "")" "right refused"
}
live "a group in which several events sample is written raw" several_samplers

# The member's counter is in the leader's samples and in its own.
sampling_member() {
	local events=(-c 250000 -e '{cpu-clock/inherit/S,page-faults/inherit,period=100/}:u')
	record "${events[@]}" "$WORKLOAD" threads
	periods "$PERF" perf.data | expect_workers
	"$PERF" inject -i perf.data -o converted
	periods "$STOCK_PERF" converted | expect_workers
	"$STOCK_PERF" record -N -o perf.data "${events[@]}" "$WORKLOAD" threads
	periods "$PERF" perf.data | expect_workers
	"$STOCK_PERF" record -N -o perf.data --per-thread -c 250000 -e '{cpu-clock:Su,page-faults/period=10/u}' ls /
	diff <(periods "$STOCK_PERF" perf.data) <(periods "$PERF" perf.data)
}
live "a member that samples is counted once" sampling_member

converts_compressed_threads() {
	record "${CLOCKED[@]}" --threads -z "$WORKLOAD" threads
	"$PERF" inject -i perf.data -o converted
	periods "$STOCK_PERF" converted 2>errors | expect_workers
	expect_equal "$(<errors)" ""
}
live "inject makes one file of a compressed folder" converts_compressed_threads

other_events_beside() {
	record "${CLOCKED[@]}" -e major-faults:u -e minor-faults:u "$WORKLOAD" exec
	periods "$STOCK_PERF" perf.data | expect_workers
}
live "events without :S can be recorded beside a group" other_events_beside

cpu_filter() {
	local cpu
	record "${CLOCKED[@]}" --sample-cpu --read-values=raw "$WORKLOAD" migrate
	for cpu in $("$PERF" script -F cpu | tr -d '[] ' | sort -u); do
		periods "$PERF" perf.data -C "$((10#$cpu))"
	done | expect_workers
}
live "the CPUs' shares add up" cpu_filter

annotate_adds_up() {
	record "${CLOCKED[@]}" --read-values=raw "$WORKLOAD" migrate
	expect_equal "$("$PERF" annotate --stdio --show-total-period -d workload 2>errors |
		awk '$4 == ":" && $3 ~ /^[0-9]+$/ { sum += $3 } END { print sum }')" \
		"$("$PERF" script -F event,period,ip,sym,dso | awk '/page-faults/ && /workload\)/ && !/unknown/ { sum += $1 } END { print sum }')"
}
live "annotate has the periods that script has" annotate_adds_up

# With -z each screen starts from nothing, so the screens add up. perf top takes in a batch of
# samples only when another follows, so the shell stays busy after the workload.
top_follows_threads() {
	local workload top
	screens() { grep -c PerfTop screens || true; }
	await_screen() { while (($(screens) < $1)) && kill -0 "$top"; do sleep 0.1; done; }
	mkfifo go keys ended
	exec 7<>keys 8<>go 9<>ended
	# shellcheck disable=SC2016
	sh -c 'read -r _ <go; "$0" migrate; echo >ended; while :; do :; done' "$WORKLOAD" &
	workload=$!
	# shellcheck disable=SC2064 # the variable is gone by then
	trap "kill $workload" EXIT
	timeout 100 stdbuf -oL "$PERF" top --stdio "${CLOCKED[@]}" -p "$workload" -z -d 1 -s comm \
		--fields comm,period <keys >screens &
	top=$!
	await_screen 1
	echo >&8
	read -r -t 60 -u 9 _
	await_screen $(($(screens) + 4))
	echo q >&7
	wait "$top"
	awk 'NF == 4 && $4 ~ /^[0-9]+$/ { print $1, 0, $4, "page-faults" }' screens | expect_workers
}
live "top -p follows new threads, and has each one's faults" top_follows_threads

lost_samples() {
	# shellcheck disable=SC2016
	record -e '{page-faults,task-clock}:Su' -c 1 -m 1 sh -c 'kill -STOP $PPID; "$0" threads; kill -CONT $PPID; sleep 0.1' "$WORKLOAD"
	expect_no_match "$(periods "$PERF" perf.data 2>errors)" '[0-9]{19}'
	expect_equal "$(grep -c 'records were lost, and each' errors)" 1
}
live "lost records get one warning" lost_samples

# Unpatched perf lets the values run on from file to file.
split_by_stock() {
	"$STOCK_PERF" record -N -o perf.data -e page-faults:Su -c 1 --switch-output sh -c "$SWITCH_ONCE" "$WORKLOAD"
	expect_equal "$(verdict "$PERF" --switch-output)" right
	expect_equal "$(grep -c 'wrote this file with --switch-output' errors)" 1
}
live "unpatched perf's split files do not count earlier ones again" split_by_stock

final_counts() {
	record "${CLOCKED[@]}" -s "$WORKLOAD" threads
	"$PERF" report -T | expect_thread_totals 1000
}
live "report -T shows each thread's faults" final_counts

# The warning and the kselftest find the kernel's faults in different ways.
warning_is_deserved() {
	local warned=no faulty=no
	record -s -e page-faults:u,task-clock:u,cpu-clock:u "$WORKLOAD" threads 2>errors
	! grep -q 'WARNING.*his kernel' errors || warned=yes
	for _ in 1 2 3 4 5; do
		"$SELFTESTS/inherit_stat" -v separate >/dev/null 2>&1 || faulty=yes
	done
	expect_equal "warned: $warned" "warned: $faulty"
	[[ $warned == yes ]] || "$PERF" report -T | expect_thread_totals 1000
}
live "-s with several events warns if, and only if, the kernel gets it wrong" warning_is_deserved

old_kernel() {
	cc -shared -fPIC "$HERE/old-kernel.c" -o old-kernel.so
	LD_PRELOAD=$PWD/old-kernel.so record "${CLOCKED[@]}" "$WORKLOAD" threads 2>errors
	expect_equal "$(grep -c 'created later will be missing' errors)" 1
	expect_match "$(periods "$STOCK_PERF" perf.data | faults_by_worker)" '^0 0 0 0 [1-9]'
	expect_no_match "$("$PERF" report --header-only)" 'sample reads'
}
live "on a kernel that refuses, record falls back and says what is missing" old_kernel

# written_as_before OPTION...
written_as_before() {
	record -o ours "$@" true
	"$STOCK_PERF" record -N -o stock "${@/--read-values=raw/-q}" true
	diff <("$STOCK_PERF" evlist -v -i stock) <("$STOCK_PERF" evlist -v -i ours)
	cmp -n 48 stock ours
}
live "a recording without :S is written as before" written_as_before -e '{cpu-clock,page-faults}:u'
live "a recording without inheritance is written as before" written_as_before "${CLOCKED[@]}" -i --read-values=raw
live "an unknown form is refused" expect_refusal "'portable' or 'raw', not 'cooked'" record --read-values=cooked true
