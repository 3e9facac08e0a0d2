# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# ALPHA_STOCK_KERNEL: the lab's vmlinux with our options off: it has Linux's own driver and no unwinder.

# Not all objects depend on the options, so this starts from a copy of the lab's build.
make_stock_kernel() {
	start_afresh
	flock "$WORK/alpha-kernel.lock" cp -a "$WORK/alpha-kernel/." .
	printf '%s\n' CONFIG_ALPHA_{PROFILEME,PERF_UNWIND}=n >stock.config
	make_kernel "$ROOT/tools/lab/alpha/kernel.config" stock.config
}

need alpha-kernel
step "$WORK/alpha-stock-kernel" "Building the Alpha kernel with the stock driver" \
	"$(key_of "$WORK/alpha-kernel") $(fingerprint scripts/build.d/alpha-stock-kernel.sh)" make_stock_kernel
ALPHA_STOCK_KERNEL=$WORK/alpha-stock-kernel/vmlinux
