# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Building an Alpha kernel from the assembled tree.

# kernel_sources_key: changes when a file that goes into the kernel does.
kernel_sources_key() {
	local patches
	mapfile -t patches < <(cd "$ROOT" && grep -L '^+++ b/tools/' scripts/patches/linux/*.patch)
	echo "$LINUX_UPSTREAM_KEY $(fingerprint Kconfig arch include scripts/lib/kernel.sh "${patches[@]}")"
}

# kbuild TARGET...: runs the kernel's make, with the current folder for its output.
kbuild() {
	make -C "$LINUX_TREE" -j"$JOBS" O="$PWD" ARCH=alpha CROSS_COMPILE="$ALPHA_CROSS" \
		KBUILD_BUILD_USER=perf-extras KBUILD_BUILD_HOST=lab KBUILD_BUILD_VERSION=1 \
		KBUILD_BUILD_TIMESTAMP=1970-01-01 "$@"
}

# configure_kernel FRAGMENT...: allnoconfig plus these files' options; later ones win.
configure_kernel() {
	awk -F= '/^CONFIG_/ { value[$1] = $2 } END { for (name in value) print name "=" value[name] }' "$@" |
		sort >wanted.new
	cmp -s wanted.new wanted.config && return
	kbuild KCONFIG_ALLCONFIG="$PWD/wanted.new" allnoconfig
	! grep -v '=n$' wanted.new | grep -vxFf .config || die "error: the kernel did not take the options above"
	mv wanted.new wanted.config
}

# make_kernel FRAGMENT...: builds ./vmlinux. For use in a step.
make_kernel() {
	afresh_if_changed "$LINUX_UPSTREAM_KEY"
	configure_kernel "$@"
	kbuild vmlinux
}
