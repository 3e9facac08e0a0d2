# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For suites: each result is one TAP line.

# check NAME COMMAND...: passes if COMMAND does. It runs in a subshell that stops at its first
# failing command. Its output is shown only on failure.
check() {
	local name=$1 output status
	shift
	set +e
	output=$(
		exec 2>&1
		set -e
		"$@"
	)
	status=$?
	set -e
	if ((status == 0)); then
		echo "ok - $name"
	else
		echo "not ok - $name"
		tail -n 60 <<<"$output" | sed 's/^/#   /'
	fi
}

skip() { echo "ok - $1 # SKIP $2"; }

fail() {
	printf '%s\n' "$@"
	return 1
}

# expect_equal ACTUAL EXPECTED
expect_equal() { [[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"; }

# expect_match TEXT REGEX: some line of TEXT matches.
expect_match() { grep -Eq -- "$2" <<<"$1" || fail "no line matches '$2' in:" "$1"; }

expect_no_match() { ! grep -Eq -- "$2" <<<"$1" || fail "a line matches '$2' in:" "$1"; }

# expect_refusal REGEX COMMAND...: COMMAND fails, without crashing, and says why.
expect_refusal() {
	local pattern=$1 output status=0
	shift
	output=$("$@" 2>&1) || status=$?
	# perf's usage errors are 129, its other errors 256 - errno; 130 to 159 are signals.
	((status != 0 && (status < 130 || status > 159))) || fail "status $status from: $*" "$output" || return
	expect_match "$output" "$pattern"
}
