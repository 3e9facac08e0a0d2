# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# perf profileme, mem, list and annotate on the emulated Alpha, and its recordings on this machine.
# Statistical: see scripts/test.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"

need perf alpha-qemu alpha-kernel alpha-root
make_scratch
cd "$SCRATCH" || exit
export HOME=$SCRATCH LC_ALL=C.UTF-8

"${ALPHA_CROSS}gcc" -O2 -g -o faults "$ROOT/tools/testing/profileme/data/faults.c"

# One boot. Each command leaves its output in a file of the given name.
cat >job <<'EOF'
run() { name=$1; shift; "$@" </dev/null >"$name" 2>&1 || echo "status $?" >>"$name"; }
# A run this short needs a rate at which the kernel would throttle.
echo 1000000 >/proc/sys/kernel/perf_event_max_sample_rate
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
run record perf --buildid-dir symbols profileme record -g -c 3000 -- ./faults
run functions perf profileme report --top 0
run instructions perf profileme report --pc --symbol stride
run annotate perf annotate --stdio2 main
run precise.log perf record -e cycles:p -c 20000 -o precise.data ./faults
run precise perf profileme report -i precise.data
run mem.log perf mem record -c 3000 -o mem.data ./faults
run mem perf mem report -i mem.data --stdio --sort op,tlb,sym
run mem-default perf mem report -i mem.data --stdio
run mem-events perf mem record -v -e list
run mem-loads perf mem -t load record true
run list perf list
run list-names perf list --raw-dump pmu
run formats ls /sys/bus/event_source/devices/cpu/format
run events ls /sys/bus/event_source/devices/cpu/events
for example in $(grep -o '^  cpu/[a-z0-9=,]*/$' list); do
	perf record -q -e "$example" -o example.data true && echo "$example"
done >examples 2>&1
EOF
check "the guest runs the commands" "$ROOT/scripts/lab" alpha --cpus 1 --repeatable --timeout 900 -- sh job
# From here on, only the recipe's folder of symbols has the program.
mv faults faults.moved

host() { "$PERF" --buildid-dir symbols "$@" </dev/null; }

# Among the two costliest instructions: the load that feeds coin's branch costs about as much.
causes_are_found() {
	local function cause
	while read -r function cause; do
		expect_match "$(host profileme report --json --symbol "$function" | grep -m 2 '"causes"')" \
			"\"causes\": ?\[\{\"cause\": ?\"$cause\""
	done <<-EOF
		stride (dtb-miss|slow-load.*dtb-miss)
		coin mispredict
		dispatch jump-mispredict
		misaligned unaligned
		divide divide
	EOF
}

reports_in_the_guest() {
	expect_match "$(<functions)" ' PAL DTB miss +\[PALcode\]'
	expect_match "$(<functions)" ' do_entUnaUser +\[kernel'
	expect_match "$(<instructions)" 'stride\+0x[0-9a-f]+ +ldq .* dtb-miss=[0-9]+'
	expect_match "$(<precise)" 'kept only retired instructions'
}

both_machines_agree() {
	local own=' (stride|coin|dispatch|misaligned|divide) +faults'
	expect_equal "$(host profileme report --top 0 | grep -E "$own" | tr -s ' ')" "$(grep -E "$own" functions | tr -s ' ')"
	expect_equal "$(grep -cE "$own" functions)" 5
}

recipe_gives_everything() {
	expect_match "$(host profileme report --pc --symbol stride)" 'ldq .* faults\.c:[0-9]+ '
	expect_match "$(host report --stdio --no-children -g none)" '\[k\] do_entUnaUser'
	expect_match "$(host annotate --stdio2 stride)" '↑ b(eq|ne) '
	expect_match "$(host script -F ip,sym | awk '{ printf "%s ", $2 }')" ' coin main '
}

vmlinux_gives_kernel_code() {
	expect_match "$(host profileme report --pc -k "$ALPHA_KERNEL" --symbol do_entUnaUser)" 'do_entUnaUser\+0x[0-9a-f]+ +ldq_u '
	expect_match "$(host annotate --stdio2 -k "$ALPHA_KERNEL" do_entUnaUser)" ' ldq_u '
}

mem_has_hits_and_misses() {
	expect_match "$(<mem)" 'LOAD +L1 hit +\[\.\] stride'
	expect_match "$(<mem)" 'LOAD +L1 miss +\[\.\] stride'
	expect_match "$(<mem-default)" 'Operation +TLB access +Symbol'
	expect_match "$(<mem-loads)" 'cannot sample loads alone'
}

list_describes_everything() {
	local name
	for name in $(<events); do
		expect_match "$(grep -A 1 "OR cpu/$name/" list)" '^ +\[[A-Z].{30}'
	done
	for name in $(<formats); do
		expect_match "$(<list)" "^ +\[$name: .{20}"
	done
	expect_equal "$(grep -c '^cpu/' examples)" "$(wc -l <formats)"
	expect_no_match "$(<list-names)" profileme
}

examples_use_the_profileme_bit() {
	expect_match "$(<mem-events)" '^mem-ldst +cpu/cycles,profileme[,/]'
	expect_no_match "$(<examples)" '^cpu/([^p]|p[^r])*/$'
	local data
	for data in perf.data mem.data; do
		expect_match "$(host profileme report -i $data --symbol stride)" 'dtb-miss=[0-9]{2}'
		expect_no_match "$(host profileme report -i $data --symbol coin --json)" '"early": ?\{"value": ?0,'
	done
	# What :p would have hidden.
	expect_no_match "$("$PERF" report -D -i precise.data)" 'Killed 1|DTB single miss'
}

check "perf profileme report works on the Alpha" reports_in_the_guest
check "perf annotate works on an Alpha without objdump" expect_match "$(<annotate)" '→ bsr +stride'
check "each planted fault is named as a first cause in its function" causes_are_found
check "the Alpha and this machine report the same figures" both_machines_agree
check "the recipe gives source lines, kernel symbols, annotation and backtraces" recipe_gives_everything
check "vmlinux gives the kernel's instructions" vmlinux_gives_kernel_code
check "perf mem shows DTB hits and misses" mem_has_hits_and_misses
check "perf list describes each event and term, with examples that work" list_describes_everything
check pitfall_31_examples_and_perf_mem_use_the_profileme_bit examples_use_the_profileme_bit

ordinary_user() {
	mkdir -m 777 user
	cp faults.moved user/faults
	cd user || return
	expect_match "$("$ROOT/scripts/lab" alpha --cpus 1 --repeatable --user -- sh -c \
		'perf profileme record -q -o perf.data -c 50000 ./faults && perf profileme report -i perf.data')" 'kernel and PALcode were not sampled'
}
check "an ordinary user can record and report" ordinary_user
check "an EV6 is told what to use" expect_refusal 'no ProfileMe' \
	"$ROOT/scripts/lab" alpha --cpu-type ev6 -- perf profileme record true
