# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Building an Alpha kernel from the assembled tree.

# kbuild TARGET...: runs the kernel's make, with the current folder for its output.
kbuild() {
	make -C "$LINUX_TREE" -j"$JOBS" O="$PWD" ARCH=alpha CROSS_COMPILE="$ALPHA_CROSS" \
		KBUILD_BUILD_USER=perf-extras KBUILD_BUILD_HOST=lab KBUILD_BUILD_VERSION=1 \
		KBUILD_BUILD_TIMESTAMP=1970-01-01 "$@"
}

# configure_kernel FRAGMENT...: allnoconfig plus the base's options and these files'; later ones win.
configure_kernel() {
	awk -F= '/^CONFIG_/ { value[$1] = $2 } END { for (name in value) print name "=" value[name] }' \
		<(printf '%s\n' "${BASE_KERNEL_OPTIONS[@]}") "$@" | sort >wanted.new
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
