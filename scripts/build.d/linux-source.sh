# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# LINUX_UPSTREAM: unmodified Linux 6.12, from Debian or from LINUX_SRC.

# Every release of Debian gets the same tree if it can: not each 6.12.y builds for Alpha.
download_linux() {
	start_afresh
	(unpack_debs bookworm-security package linux-source-6.12) || unpack_debs trixie package linux-source-6.12
	mkdir tree
	xz -dT0 <package/usr/src/linux-source-6.12.tar.xz | tar -C tree --strip-components=1 -xf -
	rm -rf package ./*.deb .apt
}

install_packages perf
require_tools make gcc g++ flex bison pkg-config patch xz flock
linux_src=$(chosen_source LINUX_SRC) || exit
if [[ -n $linux_src ]]; then
	[[ -f $linux_src/Makefile && -f $linux_src/tools/perf/Makefile.perf ]] ||
		die "LINUX_SRC=$linux_src is not a Linux source tree with tools/perf"
	linux_version=$(sed -n 's/^\(VERSION\|PATCHLEVEL\|SUBLEVEL\) = //p' "$linux_src/Makefile" | paste -sd.)
	[[ $linux_version == 6.12.* ]] || die "LINUX_SRC=$linux_src is Linux $linux_version; 6.12 is needed"
	LINUX_UPSTREAM=$CACHE/linux-$(digest <<<"$linux_src")/tree
	step "${LINUX_UPSTREAM%/tree}" "Copying Linux $linux_version" "$linux_version" copy_source "$linux_src"
else
	have_apt || die "without apt, name a Linux 6.12 source tree: make LINUX_SRC=DIR"
	LINUX_UPSTREAM=$CACHE/linux/tree
	step "$CACHE/linux" "Downloading Linux 6.12" debian download_linux
fi
LINUX_UPSTREAM_KEY="$LINUX_UPSTREAM $(key_of "${LINUX_UPSTREAM%/tree}")"
export -n LINUX_UPSTREAM_KEY
