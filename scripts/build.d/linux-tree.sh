# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# LINUX_TREE: Linux with our files and hook patches.

need linux-source
LINUX_TREE=$WORK/linux/tree
step "$WORK/linux" "Laying perf-extras over Linux" \
	"$LINUX_UPSTREAM_KEY $(fingerprint Kconfig arch include tools scripts/patches/linux)" \
	assemble "$LINUX_UPSTREAM" linux Kconfig arch include tools
