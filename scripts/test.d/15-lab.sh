# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# scripts/lab, with its Alpha guest.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"

need alpha-qemu alpha-kernel alpha-root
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

runs_repeat() {
	local command=(--repeatable -- sh -c 'perf stat -x, -e instructions seq 20000 2>&1 >/dev/null | cut -d, -f1')
	local first second
	first=$(alpha "${command[@]}") second=$(alpha "${command[@]}")
	((first > 20000 && (first - second) ** 2 <= (first / 200) ** 2)) || fail "counted $first, then $second"
}

check "streams, arguments, files and status pass through" streams_pass_through
check "perf uses perf.data, and the streams only when told to" perf_uses_its_file
check "--cpus" ends_with 0 '^4$' --cpus 4 -- nproc
check "--cpu-type" ends_with 0 'cpu model.*EV6$' --cpu-type=ev6 -- cat /proc/cpuinfo
check "--user can write to the folder" ends_with 0 '^user$' --user -- sh -c 'touch mine && whoami'
check "the folder's files belong to the guest's user" files_are_the_guests_own
check "--repeatable runs agree within 0.5%" runs_repeat
check "a missing command" ends_with 127 'no-such.*not found' -- no-such
check "a hang ends the run" ends_with 124 'no end after 3 seconds' --timeout 3 -- sleep 1000
check "a panic ends the run, with the console log" ends_with 125 'Kernel panic' -- sh -c 'echo c >/proc/sysrq-trigger'
check "a warning fails the run" ends_with 125 'WARNING: made up' -- sh -c 'echo "<4>WARNING: made up" >/dev/kmsg'
check "a wrong option is named" ends_with 1 "takes 1 to 4, not '9'" --cpus 9 -- true
check "a wrong switch of the model is named" ends_with 125 "no setting is called 'nope'" --model nope=1 -- true
