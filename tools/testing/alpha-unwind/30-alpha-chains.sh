# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The call chains of Lua and of code that is hard to unwind, and the time that a walk can take.
# Statistical: see scripts/test.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"
# shellcheck source=tools/testing/alpha-unwind/call-tree.sh
. "$ROOT/tools/testing/alpha-unwind/call-tree.sh"
# shellcheck source=tools/testing/support/programs.sh
. "$ROOT/tools/testing/support/programs.sh"

make_scratch
cd "$SCRATCH" || exit
copy_call_tree
stage_program lua

# Each line is a recording's name, a period that gives it some 2000 samples, and its command.
{
	echo "lua 100003 ${WORKLOAD[*]}"
	echo "denormals 20011 ./denormals"
	for build in "${!CHAIN_BUILDS[@]}"; do
		echo "switch-loop-$build 15013 ./switch-loop-$build"
		echo "throwing-thread-$build 15013 ./throwing-thread-$build 400"
	done
} >runs

# record ev6|ev67 EVENT PREFIX DIVISOR: these programs run two or three instructions in a cycle.
record() {
	in_guest "$1" "./hostile-code $2 >$3.hostile
		while read -r name period command; do
			perf record -q -g -e $2 -c \$((period / $4)) -o $3-\$name.data \$command >/dev/null
		done <runs"
}
check "an EV6 records with cpu-clock" record ev6 cpu-clock clock 1
check "an EV67 records with cycles:p" record ev67 cycles:p precise 2

grade_chains ./*.data >grades || true
while read -r name _; do
	check "cpu-clock: 97% of $name's chains are complete, and at most 0.2% wrong" has_grades "clock-$name" 97
	check "cycles:p: 90% of $name's chains are complete, and at most 0.2% wrong" has_grades "precise-$name" 90
done <runs
check "the kernel's emulation of arithmetic was sampled" expect_match \
	"$(host_perf report clock-denormals.data --stdio --no-children -g none --sort sym)" entArith

# spoilt_grades AWK: the grades of Lua's chains after that program has changed each one's lines.
spoilt_grades() {
	awk -v RS= -v FS='\n' -v OFS='\n' -v ORS='\n\n' "$1"' { gsub(/\n\n+/, "\n"); print }' \
		clock-lua.chains >spoilt.chains
	grade_texts spoilt.chains
}
# shellcheck disable=SC2016 # for awk
{
	check "the grader notices that main() is left out" expect_match \
		"$(spoilt_grades 'NF > 5 { $(NF - 3) = "" }')" ' (9[0-9]|100)\.[0-9]+% wrong'
	check "the grader notices a chain that ends early" expect_match \
		"$(spoilt_grades 'NF > 1 { NF-- }')" ' (99|100)\.[0-9]+% cut'
}

# On counted time, a tick of 1/1024 s is 976,562 instructions. The kernel's part of a chain has the
# same budget as the user's, so a quarter of that for one part keeps a whole chain under half a tick.
is_quick() {
	awk '$2 > 976562 / 4 { bad = 1 } $1 == "deep-stack" { deep = $3 }
		END { exit bad || deep < 100 }' "$1" || fail "kind, instructions, frames:" "$(<"$1")"
}
check "cpu-clock: hostile code holds a sample up for less than a quarter of a tick" is_quick clock.hostile
check "cycles:p: hostile code holds a sample up for less than a quarter of a tick" is_quick precise.hostile
