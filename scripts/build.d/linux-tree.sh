# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# LINUX_TREE: Linux with our files, and our patches to its tools. kernel-tree adds those to the kernel.

assemble_linux() {
	link_tree "$LINUX_UPSTREAM" "$LINUX_UPSTREAM_KEY"
	# shellcheck disable=SC2046
	apply_patches "$LINUX_UPSTREAM" "$PWD/ours" $(patches_for tools)
	add_overlay "$LINUX_UPSTREAM" "${linux_overlay[@]}"
	lay_ours "$LINUX_UPSTREAM" tree
}

need linux-source
LINUX_TREE=$WORK/linux/tree
linux_overlay=(Kconfig arch include tools/{build,lib,perf,testing/selftests})
step "$WORK/linux" "Laying perf-extras over Linux $LINUX_VERSION" \
	"$LINUX_UPSTREAM_KEY $(fingerprint "${linux_overlay[@]}" scripts/patches/linux/{common,"$LINUX"})" assemble_linux
