# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What CONFIG_ALPHA_PERF_UNWIND adds to a system call while perf does not sample.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"

need alpha-qemu alpha-kernel alpha-stock-kernel alpha-root
make_scratch
cd "$SCRATCH" || exit

# each_call KERNEL: dd makes two calls for each byte, so the second run makes 100,000 more than the first.
each_call() {
	# shellcheck disable=SC2016 # for the guest's shell
	"$ROOT/scripts/lab" alpha --cpus 1 --repeatable --kernel "$1" --model restrictions=ignore -- sh -c '
		for bytes in 1000 51000; do
			perf stat -x, -e instructions dd if=/dev/zero of=/dev/null bs=1 count=$bytes 2>&1
		done' | awk -F, '/instructions/ { count[runs++] = $1 } END { print (count[1] - count[0]) / 100000 }'
}

heading "Instructions for each read() or write() of one byte, counted by the EV67 model"
figure "with CONFIG_ALPHA_PERF_UNWIND, against without" "$(each_call "$ALPHA_KERNEL")" "$(each_call "$ALPHA_STOCK_KERNEL")" \
	insns at-most 1.05
