# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# perf's stock commands on ProfileMe events, as a user types them: in the guest, and on this machine.
# Statistical: see scripts/test.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"

need perf alpha-qemu alpha-kernel alpha-root
make_scratch
cd "$SCRATCH" || exit
chmod 777 .
seq 8000 | shuf --random-source=<(yes) >words
# Its decompressor walks a table of 4 bytes for each of these at random, and the DTB covers 1 MB.
head -c 600000 "$LINUX_TREE/MAINTAINERS" | bzip2 >text.bz2

# in_guest OPTION...: for each line "NAME COMMAND" of input, keeps COMMAND's output and status in NAME.out.
in_guest() {
	# shellcheck disable=SC2016 # for the guest's shell
	"$ROOT/scripts/lab" alpha --repeatable "$@" -- sh -c 'while read -r name command; do
		sh -c "$command" </dev/null >"$name.out" 2>&1; echo "status $?" >>"$name.out"; done'
}

# said NAME REGEX...: each matches a line of that command's output.
said() {
	local pattern
	for pattern in "${@:2}"; do expect_match "$(<"$1.out")" "$pattern"; done
}
did_not_say() { said "$1" '^status' && expect_no_match "$(<"$1.out")" "$2"; }

in_guest <<'EOF'
precise perf record -e cycles:p -c 20011 sort -n words -o /dev/null && perf evlist -v
mem perf report --sort mem
tlb perf report --sort tlb,sym
op perf report --sort op
weight perf report --sort weight
dump perf report -D | grep ProfileMe | head -n 6000
trapped perf record -o trapped.data -e cpu/cycles,trapped/p -c 5003 bunzip2 -t text.bz2 && perf report -i trapped.data --sort mem,sym
pipe perf record -o - -e cycles:p -c 20011 sort words -o /dev/null >pipe.data && perf report -i - --sort mem <pipe.data
default perf record -o time.data sort words -o /dev/null && perf evlist -v -i time.data && perf report -i time.data --sort sym
no-source perf report -i time.data --sort mem
stat perf stat -e '{cycles,instructions}' true
stat-default perf stat true
stat-precise perf stat -e cycles:p true
stat-branches perf stat -e branches true
stat-csv perf stat -x, -e branches true
modes perf record -o x -e cycles:u true
filter perf record -o x -e cpu/cycles,trapped/ true
skid perf record -o x -e cycles:ppp true
group perf record -o x -e '{cycles:p,instructions}' true
pair perf record -o x -e '{cycles,cache-misses}' true
references perf record -o x -e cache-references true
stack perf record -o x -b true
one-mode perf record -o x --all-user true && perf evlist -i x
no-ids perf record -o no-ids.data -B -e cycles:p -c 20011 true
read perf record -o x -e cycles:pS -c 50000 sort words -o /dev/null && perf profileme report -i x | grep About
plain perf record -o x -e cycles:p -c 50000 sort words -o /dev/null && perf profileme report -i x | grep About
no-period perf profileme record -o x --no-period true && perf profileme report -i x
sort-key perf report --sort symbl
json perf data convert --to-json precise.json && perf data convert -i time.data --to-json time.json
metric perf stat -M IPC true
c2c-record perf c2c record -o x true
c2c-report perf c2c report
cut head -c 16384 perf.data >cut.data && perf report -i cut.data
highest perf record -o x -e cycles:P true && perf evlist -v -i x
EOF

check "record asks for weight, data source and raw record" said precise 'sample_type:.*RAW.*DATA_SRC' 'sample_type:.*WEIGHT'
check "--sort mem adds operation and TLB" said mem 'Memory access +Operation +TLB access' 'N/A +LOAD +L1 hit' 'N/A +STORE +L1 hit' '^status 0'
check "--sort mem says what Overhead is weighted by" said mem 'weighted by retire delay'
check "--sort mem names the event for DTB misses" said mem 'cannot hold DTB misses.*cpu/cycles,trapped/p'
check "cycles:p holds no DTB miss" did_not_say mem 'L1 miss'
check "--sort tlb,sym names busybox's functions" said tlb 'L1 hit +\[\.\] compare_keys'
check "--sort op" said op '% +LOAD' '% +STORE'
check "--sort weight" said weight 'Overhead +Weight' '^status 0'
check "-D decodes the raw record" said dump $'PMPC:\t0000000120[0-9a-f]{6} user trap none$' \
	$'I_STAT:\t[0-9a-f]{16} TRP 1 MIS 1 ' $'PCTR_CTL:\t[0-9a-f]{16} VAL 1 .* SL0 1 SL1 1 .*retire delay'
check "cpu/cycles,trapped/p shows DTB misses" said trapped 'LOAD +L1 miss +\[\.\] read_bunzip'
check "--sort mem works through a pipe" said pipe 'N/A +LOAD +L1 hit' 'weighted by retire delay'
check "plain record is a profile of time" said default '^cycles: type: 0 ' 'compare_keys'
check "plain record is not ProfileMe" did_not_say default precise_ip
check "a file without data sources says how to record them" said no-source "perf record -e cycles:p" '^status [1-9]'
check "--all-user takes the timer" said one-mode '^cpu-clock' '^status 0'
check "a recording without periods is refused" said no-period 'no periods' '^status [1-9]'
same_executions() {
	cat plain.out read.out
	awk '/About/ { n[++i] = $3 + 0 } END { exit !(i == 2 && n[2] > 0.8 * n[1] && n[2] < 1.2 * n[1]) }' plain.out read.out
}
check ":S does not change the estimated executions" same_executions
check "cycles:P is ProfileMe" said highest 'RAW.*precise_ip: 2'
check "stat counts a group" said stat '[0-9] +cycles' '[0-9] +instructions .*insn per cycle'
check "plain stat does not complain of its own events" did_not_say stat-default 'An Alpha'
check "stat explains cycles:p" said stat-precise 'ProfileMe only samples'
check "stat explains branches" said stat-branches 'counts only cycles' 'mispredict/p'
check "stat -x prints only its fields" did_not_say stat-csv 'An Alpha'
check "a mistyped sort key is named" said sort-key 'Unknown --sort key: .symbl' '^status [1-9]'
converts_to_json() {
	said json '^status 0'
	"$PYTHON" -c 'import json; assert all(json.load(open(name))["samples"] for name in ("precise.json", "time.json"))'
}
check "recordings convert to JSON" converts_to_json
check "stat -M says that there are no metrics" said metric 'IPC.*no metrics for this CPU' 'cycles,instructions' '^status [1-9]'
check "c2c record says what ProfileMe lacks" said c2c-record 'which cache each load' '^status [1-9]'
check "c2c report says so too" said c2c-report 'which cache each load' '^status [1-9]'
check "a file that ends with a page is called cut short" said cut 'cut.data is cut short' '^status (1|2..)$'
while read -r name reason; do
	check "record explains a refusal: $name" said "$name" "$reason" '^status [1-9]'
done <<'EOF'
modes cannot tell user code from the kernel
filter Add the p
skid cannot promise no skid
group takes both counters
pair only these groups
references counts only cycles
stack no history of branches
EOF

reads_the_same() {
	local name=$1
	shift
	expect_equal "$("$PERF" "$@" --symfs "$ALPHA_ROOT" 2>&1 | grep -Ev '^# \(|^$')" \
		"$(grep -Ev '^# \(|^$|^status|^\[ perf record' "$name.out")"
}
check "this machine's --sort mem is the guest's" reads_the_same mem report --stdio --sort mem
check "this machine's --sort mem of a pipe is the guest's" reads_the_same pipe report -i - --sort mem <pipe.data
no_host_symbols() {
	local report
	report=$("$PERF" report -i no-ids.data --stdio --sort sym)
	expect_match "$report" '\[k\] 0x'
	expect_no_match "$report" '\[k\] [a-z_]'
}
check "this machine's kernel lends no symbols to an Alpha's" no_host_symbols
same_dump() { expect_equal "$("$PERF" report -D | grep ProfileMe | sed -n 1,6000p)" "$(grep ProfileMe dump.out)"; }
check "this machine's -D is the guest's" same_dump

in_guest --user <<'EOF'
user-default perf record -o u.data sort words -o /dev/null && perf evlist -i u.data
user-precise perf record -o u.data -e cycles:p -c 20011 sort words -o /dev/null && perf report -i u.data --sort mem,sym
user-callers perf record -g -o u.data -e cycles:p -c 20011 sort words -o /dev/null && perf script -i u.data
user-aggregate perf record -o u.data -e cycles true
user-filter perf record -o u.data -e cpu/cycles,trapped/ true
user-stat perf stat true
EOF
check "an ordinary user's plain record uses cpu-clock" said user-default '^cpu-clock:u'
check "an ordinary user can record cycles:p" said user-precise 'LOAD +L1 hit +\[\.\] compare_keys'
check "an ordinary user can record callers" said user-callers ' sort_main'
check "an ordinary user sees no kernel sample" did_not_say user-precise '\[k\]'
check "an ordinary user is told what to use for cycles" said user-aggregate 'cycles:up' '^status [1-9]'
check "an ordinary user is told of a missing p" said user-filter 'Add the p'
check "an ordinary user is told why stat counts nothing" said user-stat 'perf_event_paranoid <= 1'

in_guest --cpu-type ev6 <<<'ev6 perf record -o x -e instructions true'
check "an EV6 says that it has no counters" said ev6 'EV67 or later.*cpu-clock' '^status [1-9]'
