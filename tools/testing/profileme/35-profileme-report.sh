# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# perf profileme report and perf annotate, on this machine, with recordings made up for each case.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"

need perf alpha-tools programs
build_programs main profileme
make_scratch
cd "$SCRATCH" || exit
export HOME=$SCRATCH LC_ALL=C.UTF-8

"$PYTHON" -B "$ROOT/tools/testing/profileme/report_test.py" "$PERF" "$ALPHA_CROSS"

# as_objdump LIBRARY: every instruction of it is written as binutils writes it.
as_objdump() {
	"${ALPHA_CROSS}objcopy" -O binary -j .text "$("${ALPHA_CROSS}gcc" -print-file-name="$1")" text
	"${ALPHA_CROSS}objdump" -Dz -b binary -m alpha:ev6 --no-show-raw-insn text |
		sed -nE 's/\t/ /g; s/ +$//; s/^ *[0-9a-f]+: //p' |
		sed -E '/^(f?b[a-z]+|jmp|jsr) /s/0x//' >theirs
	(($(wc -l <theirs) > 100000))
	"$PROGRAMS/main/profileme/disassemble" <text | diff theirs -
}
check "the disassembler agrees with objdump on libc" as_objdump libc.so.6.1
check "the disassembler agrees with objdump on libm" as_objdump libm.so.6.1
