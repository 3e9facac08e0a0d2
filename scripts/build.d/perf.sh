# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# PERF: this machine's perf, build/BASE/perf. PERF_OBJECTS: where it was built.
# build/perf is the one that was last asked for.

need linux-tree cxx-tree
# shellcheck source=scripts/lib/perf.sh
. "$ROOT/scripts/lib/perf.sh"

# The user's switches, such as NO_LIBNVME=1. Each set of them has its own objects.
mapfile -t perf_switches < <(env | grep -E '^(NO_[A-Z0-9_]+|DEBUG)=1$' | grep -v '^NO_COLOR=' | sort)
PERF_OBJECTS=$WORK/perf${perf_switches[*]:+-$(digest <<<"${perf_switches[*]}")}
step "$PERF_OBJECTS" "Building perf" "$(perf_sources_key)" make_our_perf "${perf_switches[@]}"
for perf_folder in "$LINUX" .; do
	publish "$PERF_OBJECTS/perf" "$perf_folder/perf"
	for perf_files in libexec share; do
		[[ $ROOT/build/$perf_folder/$perf_files -ef $PERF_OBJECTS/files/$perf_files ]] ||
			ln -sfn "$PERF_OBJECTS/files/$perf_files" "$ROOT/build/$perf_folder/$perf_files"
	done
done
PERF=$ROOT/build/$LINUX/perf
