# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Output of demos and benchmarks.

heading() { printf '\n=== %s ===\n' "$*"; }

# show COMMAND_LINE: prints a line of shell as a user would type it, then runs it.
show() {
	printf '\n$ %s\n' "$1"
	eval "$1"
}

# show_on_alpha NOISE LINES LAB_OPTION...: likewise for each line of standard input, all in one
# emulated Alpha. Of a command's output, prints the first LINES lines that do not match NOISE.
show_on_alpha() {
	# shellcheck disable=SC2016 # for the guest's shell
	"$ROOT/scripts/lab" alpha "${@:3}" -- sh -ec 'while read -r line; do
		printf "\n\$ %s\n" "$line"
		sh -c "$line" </dev/null >output 2>&1 || { cat output; exit 1; }
		grep -Ev "$1" output | sed "s/ *$//" | head -n "$2"
	done' sh "$1" "$2"
}

# ratio A B: A / B to two decimal places.
ratio() { awk -v a="$1" -v b="$2" 'BEGIN { printf "%.2f", a / b }'; }

# figure WHAT OURS BASELINE UNIT at-most|at-least TARGET: see figure.py. A miss is reported; it is no failure.
figure() { "$PYTHON" -IB "$ROOT/tools/testing/support/figure.py" "$@"; }
