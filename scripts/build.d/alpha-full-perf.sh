# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# ALPHA_FULL_PERF: our perf for a real Alpha, with the TUI, libdw, libtraceevent and zstd.

need alpha-libraries linux-tree cxx-tree
# shellcheck source=scripts/lib/perf.sh
. "$ROOT/scripts/lib/perf.sh"

make_alpha_full_perf() {
	local options feature
	mapfile -t options < <(printf '%s\n' "${PERF_CROSS_OPTIONS[@]}" |
		grep -vE '^(PKG_CONFIG|NO_(SLANG|DWARF|LIBDW|LIBTRACEEVENT|LIBZSTD))=')
	export PKG_CONFIG_LIBDIR=$ALPHA_LIBRARIES/lib/pkgconfig PKG_CONFIG_PATH=
	make_our_perf ARCH=alpha CROSS_COMPILE="$ALPHA_CROSS" PKG_CONFIG=pkg-config "${options[@]}" \
		EXTRA_CFLAGS="-I$ALPHA_SYSROOT/include -I$ALPHA_LIBRARIES/include" \
		EXTRA_CXXFLAGS="-I$ALPHA_SYSROOT/include" LDFLAGS="-L$ALPHA_SYSROOT/lib -L$ALPHA_LIBRARIES/lib"
	# perf's makefile only warns of a library that it cannot use.
	for feature in SLANG 'DWARF|LIBDW' LIBTRACEEVENT ZSTD; do
		grep -qxE "CONFIG_($feature)=y" .config-detected || die "error: perf did not take $feature"
	done
}

step "$WORK/alpha-full-perf" "Building the full perf for Alpha" \
	"$(perf_sources_key) $ALPHA_LIBRARIES $(fingerprint scripts/build.d/alpha-full-perf.sh)" make_alpha_full_perf
ALPHA_FULL_PERF=$WORK/alpha-full-perf/perf
