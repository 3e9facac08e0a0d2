# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# build_sample_read_selftests NAME [MAKE_OPTION...]: builds the kselftests for inherited counts and
# their workload. Sets SELFTESTS to their folder and WORKLOAD to that program.

need linux-tree

make_sample_read_selftests() {
	start_afresh
	make -C "$LINUX_TREE/$sample_read_selftests" OUTPUT="$PWD" KHDR_INCLUDES= "$@"
}

build_sample_read_selftests() {
	local sample_read_selftests=tools/testing/selftests/perf_events/sample_read
	SELFTESTS=$WORK/sample-read-selftests-$1
	WORKLOAD=$SELFTESTS/workload
	step "$SELFTESTS" "Building the sample read selftests ($1)" \
		"$LINUX_UPSTREAM_KEY $(fingerprint "$sample_read_selftests") $*" make_sample_read_selftests "${@:2}"
}
