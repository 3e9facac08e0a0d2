# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# ALPHA_KERNEL: the lab's vmlinux, with our driver.

need alpha-tools linux-tree
# shellcheck source=scripts/lib/kernel.sh
. "$ROOT/scripts/lib/kernel.sh"

step "$WORK/alpha-kernel" "Building the Alpha kernel" \
	"$(kernel_sources_key) $(fingerprint tools/lab/alpha/kernel.config)" \
	make_kernel "$ROOT/tools/lab/alpha/kernel.config"
ALPHA_KERNEL=$WORK/alpha-kernel/vmlinux
