# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../lib/common.sh"
# shellcheck source=scripts/lib/show.sh
. "$ROOT/scripts/lib/show.sh"

need alpha-qemu alpha-kernel alpha-root
make_scratch
cd "$SCRATCH" || exit
seq 30000 | shuf --random-source=<(yes) >words

heading "Backtraces and registers on an emulated EV6, which has no counters"
# shellcheck disable=SC2016 # for the guest's shell
"$ROOT/scripts/lab" alpha --repeatable --cpus 1 --cpu-type ev6 -- sh -ec 'while read -r line; do
	printf "\n\$ %s\n" "$line"
	sh -c "$line" </dev/null >output 2>&1 || { cat output; exit 1; }
	grep -Ev "^#|^[[:space:]|]*$" output | sed "s/ *$//" | head -n 24
done' <<'EOF'
perf record -g sort words -o sorted
perf report --no-children -g caller,5 --sort sym
perf record -g --user-regs=a0,a2,sp dd if=/dev/zero of=/dev/null bs=64k count=2000
perf script -F ip,sym,uregs | sed -n '/ read_zero/,$p' | sed /ABI/q
EOF
