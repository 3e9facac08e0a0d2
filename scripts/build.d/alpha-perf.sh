# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# ALPHA_PERF: our perf for Alpha.

need alpha-sysroot linux-tree cxx-tree
# shellcheck source=scripts/lib/perf.sh
. "$ROOT/scripts/lib/perf.sh"

make_alpha_perf() {
	local fmt_flags=-I$ALPHA_SYSROOT/include
	# A sysroot of the user's need not have {fmt}.
	[[ -f $ALPHA_SYSROOT/lib/libfmt.a ]] || fmt_flags=$(cross_fmt_flags)
	make_our_perf ARCH=alpha CROSS_COMPILE="$ALPHA_CROSS" "${PERF_CROSS_OPTIONS[@]}" \
		EXTRA_CFLAGS="-I$ALPHA_SYSROOT/include" EXTRA_CXXFLAGS="$fmt_flags" LDFLAGS="-L$ALPHA_SYSROOT/lib"
}

step "$WORK/alpha-perf" "Building perf for Alpha" \
	"$(perf_sources_key) $ALPHA_SYSROOT $(fingerprint scripts/build.d/alpha-perf.sh)" make_alpha_perf
ALPHA_PERF=$WORK/alpha-perf/perf
