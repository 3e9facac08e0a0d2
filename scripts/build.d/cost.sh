# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For benchmarks, in their scratch folder: what a command costs in CPU seconds and peak megabytes.

install_packages perf
step "$SHARED_WORK/cost" "Building the benchmarks' meter" "$(fingerprint tools/testing/support/cost.c)" \
	gcc -Wall -O2 "$ROOT/tools/testing/support/cost.c" -o cost

# measure NAME COMMAND...: adds the two figures of one run to the file NAME.
measure() { "$SHARED_WORK/cost/cost" "${@:2}" >>"$1" 2>errors || die "${*:2} failed: $(<errors)"; }

# least NAME COLUMN: other load only ever adds to a figure.
least() { sort -gk "$2,$2" "$1" | awk -v column="$2" 'NR == 1 { print $column }'; }

# least_of RUNS COLUMN COMMAND...: leaves the runs in the file "runs".
least_of() {
	local run
	rm -f runs
	for ((run = 0; run < $1; run++)); do measure runs "${@:3}"; done
	least runs "$2"
}

# seconds RUNS COMMAND...
seconds() { least_of "$1" 1 "${@:2}"; }
# megabytes COMMAND...
megabytes() { least_of 1 2 "$@"; }
