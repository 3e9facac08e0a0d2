# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Call chains against the compiler's tables, and with registers under perf itself.
# Statistical: see scripts/test.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"
# shellcheck source=tools/testing/alpha-unwind/call-tree.sh
. "$ROOT/tools/testing/alpha-unwind/call-tree.sh"

need programs
build_programs main alpha-unwind
make_scratch
cd "$SCRATCH" || exit
copy_call_tree

# The few that differ are in hand-written code, such as _mcount and setcontext.
agrees_with_tables() {
	local library=$ALPHA_ROOT/lib/$1 right refused wrong
	read -r right _ refused _ wrong _ < <("${ALPHA_CROSS}readelf" -wF "$library" |
		"$PROGRAMS/main/alpha-unwind/tables" "$library")
	((right > 100000 && refused * 1000 < right && wrong * 5000 < right)) ||
		fail "$right right, $refused refused, $wrong wrong"
}
for library in libc.so.6.1 libstdc++.so.6; do
	check "the unwinder agrees with the unwind tables of $library" agrees_with_tables "$library"
done

check "an EV6 records" in_guest ev6 '
	perf record -g -F 16000 -o user.data ./call-tree user 4000
	perf record -g -F 16000 -o system.data ./call-tree system 30000
	perf record --call-graph dwarf,512 -F 16000 -o dwarf.data ./call-tree user 4000
	perf record --user-regs=sp,r9,PV -I -o registers.data ./call-tree system 2000
	perf record -g -e context-switches:k -c 1 -o callers.data sleep 0.01
	perf evlist -i user.data >events.txt
	perf report -i user.data --stdio --no-children -g folded,0,caller -S below_alloca >report.txt
	perf report -i dwarf.data --stdio >/dev/null 2>dwarf.txt
	perf script -i registers.data -F uregs,iregs >registers.txt
	perf record -I? true 2>names.txt || true'
check "an EV67 records" in_guest ev67 '
	perf record -g -e cycles:p -c 15013 -o precise-user.data ./call-tree user 2500
	perf record -g -e cycles:p -c 15013 -o precise-system.data ./call-tree system 20000'
grade_chains {,precise-}{user,system}.data dwarf.data >grades || true
# From here on, this machine has only what the recordings brought along.
rm call-tree libcall-tree.so

check "plain perf record takes cpu-clock on an EV6" expect_match "$(cat events.txt)" '^cpu-clock'
check "cpu-clock: 97% of user chains are complete, and at most 0.2% wrong" has_grades user 97
check "cpu-clock: so are chains through system calls" has_grades system 97
check "cycles:p: 90% of user chains are complete, and at most 0.2% wrong" has_grades precise-user 90
check "cycles:p: so are chains through system calls" has_grades precise-system 90
check "--call-graph dwarf gives the same chains" has_grades dwarf 97
check "and asks for no library" expect_no_match "$(cat dwarf.txt)" libunwind

chain='main;never_returns;user_work;outer_alloca;inner_alloca;below_alloca$'
check "perf report shows callers on the Alpha" expect_match "$(cat report.txt)" "$chain"
check "and on this machine" expect_match \
	"$(host_perf report user.data --stdio --no-children -g folded,0,caller -S below_alloca)" "$chain"

check "a library that only calls is kept for this machine" expect_match \
	"$(host_perf buildid-list callers.data)" libc.so.6.1

check "perf record -I? lists both kinds of name" expect_match "$(cat names.txt)" 'v0 t0 .* pc ps r0 r1 '
check "registers have their names on the Alpha" expect_match "$(cat registers.txt)" \
	'ABI:2 +v0:0x.* fp:0x.* ra:0x.* pc:0x.* ps:0x[0-9a-f]+ +ABI:2 +s0:0x[0-9a-f]+ +t12:0x[0-9a-f]+ +sp:0x11'
check "and on this machine" cmp registers.txt <(host_perf script registers.data -F uregs,iregs)
