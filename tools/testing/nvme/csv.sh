# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Reading perf stat's output with -x,.

# counts CSV EVENT: the event's values in order, on one line, with "-" for "not counted" and "?" for
# "not supported". Whatever the mode puts first, the value is two fields before the name.
counts() {
	awk -F, -v event="$2" '{ for (i = 3; i <= NF; i++) if ($i == event) print $(i - 2) }' <<<"$1" |
		sed 's/<not counted>/-/; s/<not supported>/?/' | paste -sd' '
}

# total CSV EVENT: the sum of the event's values.
total() { counts "$@" | awk '{ for (i = 1; i <= NF; i++) sum += $i } END { printf "%.0f\n", sum }'; }

# metric CSV NAME: the metric's values, on one line.
metric() { awk -F, -v name="$2" '$NF ~ " " name "$" { print $(NF - 1) }' <<<"$1" | paste -sd' '; }

# expect_between NUMBER LEAST MOST
expect_between() {
	awk -v n="$1" -v least="$2" -v most="$3" 'BEGIN { exit !(n ~ /^-?[0-9.]+$/ && n >= least && n <= most) }' ||
		fail "expected $2 to $3, got '$1'"
}

# expect_lines TEXT REGEX COUNT: that many lines match.
expect_lines() { [[ $(grep -Ec -- "$2" <<<"$1") == "$3" ]] || fail "expected $3 lines like '$2' in:" "$1"; }
