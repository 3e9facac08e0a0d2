# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# perf names the right kernel function in spin loops and beside the linker script's markers.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"
# shellcheck source=tools/testing/alpha-unwind/call-tree.sh
. "$ROOT/tools/testing/alpha-unwind/call-tree.sh"

make_scratch
cd "$SCRATCH" || exit

check "an EV6 records its kernel" in_guest ev6 '
	perf record -q -N -e cpu-clock:k -c 20000 -o kernel.data dd if=/dev/zero of=/dev/null bs=64k count=8000
	cat /proc/kallsyms >kallsyms'
# A real profile has such addresses only by chance, so the samples are moved to all of them.
move_samples() { "$PYTHON" -B "$CHAIN_TOOLS/kernel_names.py" "$ALPHA_KERNEL" kernel.data >right; }
check "the kernel has spin loops, and functions at markers" move_samples

names_are_right() {
	host_perf script kernel.data -F ip,sym "$@" | paste - right |
		awk '!index("," $3 ",", "," $2 ",") && !seen[$1]++ { print $1 " is in " $3 ", not in " $2; bad = 1 }
			END { exit bad || !NR }'
}
check "kallsyms gives each its own function" names_are_right --kallsyms kallsyms
check "vmlinux gives each its own function" names_are_right --vmlinux "$ALPHA_KERNEL"
