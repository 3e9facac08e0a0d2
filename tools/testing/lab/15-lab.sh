# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# scripts/lab, with its Alpha guest.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"

need alpha-qemu alpha-kernel alpha-root perf
make_scratch
mkdir "$SCRATCH/a folder, it's odd"
cd "$SCRATCH/a folder, it's odd" || exit

alpha() { "$ROOT/scripts/lab" alpha "$@"; }

# ends_with STATUS REGEX OPTION...
ends_with() {
	local output status=0
	output=$(alpha "${@:3}" 2>&1) || status=$?
	expect_match "$output" "$2"
	expect_equal "$status" "$1"
}

streams_pass_through() {
	local status=0
	head -c 300000 /dev/urandom >in
	alpha -- sh -c 'cat; printf "%s|" "$@" >&2; cp in copy; exit 7' sh 'a b' '$HOME' "it's" '' \
		<in >out 2>err || status=$?
	expect_equal "$status $(<err)" "7 a b|\$HOME|it's||"
	cmp in out
	cmp in copy
}

# perf writes to a pipe, and reads from one, unless it is told of a file.
perf_uses_its_file() {
	expect_equal "$(alpha -- perf record -q -e cycles:p true | wc -c)" 0
	expect_match "$(echo | alpha -- perf report --sort mem)" '^# Samples: .*cycles:p'
	expect_match "$(alpha -- perf record -q -o - -e cycles:p true | alpha -- perf report -i -)" '^# Samples: .*cycles:p'
}

# As in a container, where unshare is refused.
files_are_the_guests_own() {
	mkdir -p bin
	ln -sf /bin/false bin/unshare
	export PATH=$PWD/bin:$PATH
	expect_equal "$(alpha -- sh -c 'touch root && stat -c %U root')" root
	expect_equal "$(alpha --user -- sh -c 'touch user && stat -c %U user')" user
}

# sees_the_whole_program OPTION...: a throttled event stops the counters, and the truth with them.
sees_the_whole_program() {
	local passes=20000000 pc
	"${ALPHA_CROSS}gcc" -DPASSES=$passes -Wl,-Ttext-segment=0x140000000 -o count_down "$ROOT/tools/testing/lab/data/count_down.S"
	pc=$("${ALPHA_CROSS}nm" count_down | sed -n 's/^0*\(.*\) T pass$/0x\1/p')
	alpha --truth truth.csv "$@" -- sh -c 'perf record -q -e cycles:p ./count_down && perf report --stats' >stats
	expect_match "$(<stats)" 'SAMPLE events: +[1-9]'
	expect_no_match "$(<stats)" 'THROTTLE|LOST'
	expect_equal "$(grep "^$pc," truth.csv | cut -d, -f3)" $passes
}

# record_busy_guest NAME OPTION...: two programs at once, with input, output, files and a sleep.
record_busy_guest() {
	rm -f perf.data* sorted
	seq 5000 >numbers
	alpha --truth "../$1.csv" "${@:2}" -- sh -c 'perf record -q -g -a -e cycles:p -c 5003 -- sh -c "
		gzip -c numbers | md5sum & sort -r >sorted; sleep 0.02; cat sorted; wait" &&
		perf script --ns -F cpu,tid,time,period,ip' <numbers >"../$1.out"
}

# runs_repeat OPTION...: the second run skips idle time, and has a rival for the host's processors.
runs_repeat() {
	mkdir -p repeat
	cd repeat
	record_busy_guest first "$@"
	alpha -- true &
	record_busy_guest second --repeatable "$@"
	wait $!
	(($(grep -c : ../first.out) > 100)) || fail "too few samples"
	cmp ../first.out ../second.out
	cmp ../first.csv ../second.csv
}

random_numbers_follow_the_seed() {
	local first second
	"${ALPHA_CROSS}gcc" -o system "$ROOT/tools/testing/lab/data/system.c"
	first=$(alpha --user -- ./system)
	second=$(alpha --user --model seed=2 -- ./system)
	expect_equal "$(alpha --user --model seed=1 -- ./system)" "$first"
	[[ $first != "$second" ]] || fail "both seeds gave $first"
}

# Only vmlinux has the kernel's instructions and source lines; /proc/kallsyms has neither.
perf_finds_vmlinux() {
	export HOME=$SCRATCH/home
	local code
	code=$(alpha -- sh -c \
		'perf record -q -e cycles:p dd if=/dev/zero of=/dev/null count=40000 2>/dev/null && perf annotate --stdio2 vfs_read')
	expect_match "$code" ' ldq '
	expect_match "$("$PERF" report --stdio --sort srcfile --symbols vfs_read)" '% +[a-z_]+\.[ch] *$'
	rm -r "$HOME"
	expect_match "$("$PERF" annotate --symfs "$ALPHA_ROOT" --stdio2 vfs_read)" ' ldq '
}

# An hour is far beyond the kernel's watchdogs.
idle_time_is_skipped() { ends_with 0 '^ *36[0-9]{2}\.' --repeatable --timeout 300 -- sh -c 'sleep 3600; cat /proc/uptime'; }

input_may_be_closed() { expect_equal "$(alpha -- sh -c 'cat; echo ended' <&-)" ended; }

unread_output_ends_the_run() {
	local status
	status=$({ alpha -- yes || echo $? >&3; } 3>&1 > >(head -n 1 >/dev/null))
	expect_equal "$status" 141
}

check "streams, arguments, files and status pass through" streams_pass_through
check "perf uses perf.data, and the streams only when told to" perf_uses_its_file
check "--cpus" ends_with 0 '^4$' --cpus 4 -- nproc
check "--cpu-type" ends_with 0 'cpu model.*EV6$' --cpu-type=ev6 -- cat /proc/cpuinfo
check "--user can write to the folder" ends_with 0 '^user$' --user -- sh -c 'touch mine && whoami'
check "the folder's files belong to the guest's user" files_are_the_guests_own
check "input may arrive late" ends_with 0 '^late$' -- sh -c 'touch started; cat' < <(
	for _ in {1..3000}; do [[ -e started ]] || sleep 0.1; done
	echo late
)
check "input may be closed" input_may_be_closed
check "output that nobody reads ends the run" unread_output_ends_the_run
check "perf record sees the whole program" sees_the_whole_program
check "and does so for an ordinary user" sees_the_whole_program --user
check "runs repeat on one processor" runs_repeat --cpus 1
check "runs repeat on four" runs_repeat --cpus 4
check "random numbers are ready and follow the seed, and AF_UNIX works" random_numbers_follow_the_seed
check "perf finds vmlinux, in the guest and here" perf_finds_vmlinux
check "--repeatable skips idle time" idle_time_is_skipped
check "--host-time" ends_with 0 '^2$' --host-time -- nproc
check "a missing command" ends_with 127 'no-such.*not found' -- no-such
check "a sleep takes its time, and a hang ends the run" ends_with 124 'no end after 3 seconds' --timeout 3 -- sleep 5
check "a panic ends the run, with the console log" ends_with 125 'Kernel panic' -- sh -c 'echo c >/proc/sysrq-trigger'
check "a warning fails the run" ends_with 125 'WARNING: made up' -- sh -c 'echo "<4>WARNING: made up" >/dev/kmsg'
check "a wrong option is named" ends_with 1 "takes 1 to 4, not '9'" --cpus 9 -- true
check "a wrong switch of the model is named" ends_with 125 "no setting is called 'nope'" --model nope=1 -- true
