# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# LINUX_UPSTREAM: the unmodified base, from Debian or from LINUX_SRC. LINUX_VERSION: its exact version.

# Leaves no tree if the archive answers, but no longer has the package.
download_linux() {
	local suite
	start_afresh
	for suite in "${BASE_SUITES[@]}"; do
		open_suite deb "$suite"
		apt-cache "${APT_OPTIONS[@]}" show "linux-source-$LINUX" || continue
		unpack_debs "$suite" package "linux-source-$LINUX"
		mkdir tree
		xz -dT0 <"package/usr/src/linux-source-$LINUX.tar.xz" | tar -C tree --strip-components=1 -xf -
		break
	done
	rm -rf package .apt
}

install_packages "${BASE_PACKAGES[@]}"
require_tools make gcc g++ flex bison pkg-config patch xz flock
if [[ -n $LINUX_SOURCE ]]; then
	[[ -f $LINUX_SOURCE/Makefile && -f $LINUX_SOURCE/tools/perf/Makefile.perf ]] ||
		die "LINUX_SRC=$LINUX_SOURCE is not a Linux source tree with tools/perf"
	LINUX_VERSION=$(linux_version "$LINUX_SOURCE")
	[[ $LINUX_VERSION == "$LINUX".* ]] || die "LINUX_SRC=$LINUX_SOURCE is Linux $LINUX_VERSION; $KNOWN_BASES is needed"
	LINUX_UPSTREAM=$CACHE/linux-$(digest <<<"$LINUX_SOURCE")/tree
	step "${LINUX_UPSTREAM%/tree}" "Copying Linux $LINUX_VERSION" "$LINUX_VERSION" copy_source "$LINUX_SOURCE"
else
	have_apt || die "without apt, name a Linux $LINUX source tree: make LINUX_SRC=DIR"
	LINUX_UPSTREAM=$CACHE/linux-$LINUX/tree
	step "${LINUX_UPSTREAM%/tree}" "Downloading Linux $LINUX" debian download_linux
	if [[ ! -d $LINUX_UPSTREAM ]]; then
		rm -f "${LINUX_UPSTREAM%/tree}.key"
		# The tests take this status for a skip.
		DIE_STATUS=77 die "Debian no longer has the source of Linux $LINUX. Name a tree of it: make LINUX_SRC=DIR"
	fi
	LINUX_VERSION=$(linux_version "$LINUX_UPSTREAM")
fi
LINUX_UPSTREAM_KEY="$LINUX_UPSTREAM $LINUX_VERSION"
export -n LINUX_UPSTREAM_KEY
