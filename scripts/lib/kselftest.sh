# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Running kselftests in the Alpha guest, for suites.

# alpha_selftests TITLE "LAB OPTIONS" COMMAND...: runs each line of shell in the kselftests' folder,
# all in one guest, and prints TAP with TITLE before each result.
alpha_selftests() {
	local title=$1 options status=0
	read -ra options <<<"$2"
	shift 2
	# shellcheck disable=SC2016 # for the guest's shell
	(cd "$ALPHA_SELFTESTS" && "$ROOT/scripts/lab" alpha --timeout 1800 "${options[@]}" -- sh -c '
		for command; do sh -c "$command" 2>&1 || echo "not ok - $command: status $?"; done' sh "$@") 2>&1 |
		sed -uE "/^--- console log/,/^Run .init/d; /^(TAP version|1\.\.|# (Starting|Totals|PASSED)|# +(RUN|OK) )/d
			s/^(ok|not ok) ([0-9]+|-) (pmu\.|global\.)?/\1 - $title: /; t
			s/^[^#]/# &/" || status=$?
	((status == 0)) || echo "not ok - $title: the guest ended with status $status"
}
