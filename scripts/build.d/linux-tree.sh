# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# LINUX_TREE: Linux with our files and hook patches.

need linux-source
LINUX_TREE=$WORK/linux/tree
linux_overlay=(Kconfig arch include tools/{build,ev67,lib,perf,testing/{selftests,alpha-unwind/host}})
step "$WORK/linux" "Laying perf-extras over Linux" \
	"$LINUX_UPSTREAM_KEY $(fingerprint "${linux_overlay[@]}" scripts/patches/linux)" \
	assemble "$LINUX_UPSTREAM" linux "${linux_overlay[@]}"
