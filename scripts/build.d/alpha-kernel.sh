# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# ALPHA_KERNEL: the lab's vmlinux, with our driver. LOCKDEP=1 checks its locking, which Linux 6.12 cannot.

need alpha-tools kernel-tree

kernel_configs=(tools/lab/alpha/kernel.config ${LOCKDEP:+tools/lab/alpha/lockdep.config})
ALPHA_KERNEL=$WORK/alpha-kernel${LOCKDEP:+-lockdep}/vmlinux
step "${ALPHA_KERNEL%/*}" "Building the Alpha kernel" "$KERNEL_SOURCES_KEY $(fingerprint "${kernel_configs[@]}")" \
	make_kernel "${kernel_configs[@]/#/$ROOT/}"
