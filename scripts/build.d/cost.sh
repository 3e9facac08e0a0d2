# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For benchmarks, in their scratch folder: what a command costs in CPU seconds and peak megabytes.

install_packages perf
step "$SHARED_WORK/cost" "Building the benchmarks' meter" "$(fingerprint tools/testing/support/cost.c)" \
	gcc -Wall -O2 "$ROOT/tools/testing/support/cost.c" -o cost

# measure NAME COMMAND...: adds the two figures of one run to the file NAME.
measure() { "$SHARED_WORK/cost/cost" "${@:2}" >>"$1" 2>errors || die "${*:2} failed: $(<errors)"; }

# seconds NAME, megabytes NAME: that figure of each run.
seconds() { cut -d' ' -f1 "$1"; }
megabytes() { cut -d' ' -f2 "$1"; }
