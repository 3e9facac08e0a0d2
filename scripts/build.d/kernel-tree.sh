# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Adds our patches to the kernel to LINUX_TREE. perf needs none of them, so an update of the kernel's
# code cannot stop its build. KERNEL_SOURCES_KEY changes when a file that goes into a kernel does.

patch_kernel() {
	rm -rf ours
	# shellcheck disable=SC2046
	apply_patches "$LINUX_UPSTREAM" "$PWD/ours" $(patches_for kernel)
	lay_ours "$LINUX_UPSTREAM" "$LINUX_TREE"
}

need linux-tree
# shellcheck source=scripts/lib/kernel.sh
. "$ROOT/scripts/lib/kernel.sh"

kernel_patches=$(cd "$ROOT/scripts/patches/linux" && grep -rlP '^\+\+\+ b/(?!tools/)' common "$LINUX" | sort | xargs cat | digest)
# The folder is within the tree's own, and so goes when the tree is made afresh.
step "$WORK/linux/kernel" "Patching the kernel" "$kernel_patches" patch_kernel
KERNEL_SOURCES_KEY="$LINUX_UPSTREAM_KEY $kernel_patches ${BASE_KERNEL_OPTIONS[*]} $(fingerprint Kconfig arch include scripts/lib/kernel.sh)"
