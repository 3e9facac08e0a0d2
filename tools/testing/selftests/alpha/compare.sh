#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# compare.sh [PROGRAM...]: runs the kselftests beside it, as root, and prints this machine's figures
# beside the model's and the published ones.

cd "$(dirname "$0")" || exit
if [ $# -eq 0 ]; then
	for program in *; do
		case $program in
		*.*) ;;
		*) [ -f "$program" ] && [ -x "$program" ] && set -- "$@" "$program" ;;
		esac
	done
fi

for program; do
	"./$program" 2>&1 || echo "not ok 0 $program ended with status $?"
done | awk -F ' *[|] *' '
	FILENAME == "figures.txt" {
		if (!/^#/) {
			name[++rows] = $1
			model[rows] = $2
			published[rows] = $3
			what[rows] = $4
		}
		next
	}
	/^# figure / { split($0, word, " "); here[word[3]] = word[4]; next }
	{ print; fflush() }
	/^not ok/ { failed++ }
	/^ok/ { if (/# SKIP/) skipped++; else passed++ }
	END {
		format = "%-62s %7s %7s  %s\n"
		printf "\n" format, "", "Here", "Model", "Published"
		for (i = 1; i <= rows; i++)
			printf format, what[i],
				name[i] in here ? here[name[i]] : "-", model[i], published[i]
		printf "\n%d passed, %d failed, %d skipped\n", passed, failed, skipped
		exit failed || !passed
	}' figures.txt -
