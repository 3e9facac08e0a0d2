# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the demo and the benchmark of sample reads share.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"

export PERF_CONFIG=/dev/null PERF_PAGER=cat

# Moves to an empty folder, which also takes perf's cache of build ids.
enter_scratch() {
	make_scratch
	cd "$SCRATCH" || exit
	export HOME=$SCRATCH
}

# Ends the script, and says why, if this machine cannot make the recordings.
skip_unless_reads_are_inherited() {
	if ! "$PERF" record -N -e page-faults:Su -o probe.data true 2>probe.log; then
		echo "Skipped: perf_event_open() is not allowed here"
		exit
	elif grep -q 'cannot inherit' probe.log; then
		echo "Skipped: this kernel is older than 6.12"
		exit
	fi
}
