# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# How much the EV67 model slows the guest down, on counted time.
# Documentation/measurements.md has the method.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"

install_packages alpha-bench
need alpha-qemu stock-qemu alpha-kernel alpha-root
make_scratch
cd "$SCRATCH" || exit
head -c 600000 "$LINUX_TREE/MAINTAINERS" >text
cat >serve <<'EOF'
cp text /tmp && cd /tmp && echo ready
while read -r command && [ "$command" ]; do
	eval "$command" >/dev/null 2>errors </dev/null && echo ready || cat errors
done
EOF

declare -A commands answers emulator times

await() {
	local answer=
	read -r answer <&"${answers[$1]}" || true
	[[ $answer == ready ]] || die "the guest failed: $answer"
}

# boot GUEST QEMU: starts a guest that runs each line it is sent.
boot() {
	local to from
	mkfifo "$1.in" "$1.out"
	"$ROOT/scripts/lab" alpha --cpus 1 --qemu "$2" -- sh serve <"$1.in" >"$1.out" &
	exec {to}>"$1.in" {from}<"$1.out"
	commands[$1]=$to answers[$1]=$from
	await "$1"
	emulator[$1]=$(pgrep -P $! qemu)
}

cpu_ns() { awk '{ sum += $1 } END { printf "%.0f", sum }' /proc/"${emulator[$1]}"/task/*/schedstat; }

# measure NAME GUEST COMMAND: adds the emulator's CPU time to the times of this NAME.
measure() {
	local before
	before=$(cpu_ns "$2")
	echo "$3" >&"${commands[$2]}"
	await "$2"
	times[$1]+=" $((($(cpu_ns "$2") - before) / 1000000))"
}

perfs=('perf stat -e cycles,instructions' 'perf record -e cycles:p')
boot stock "$STOCK_QEMU"
boot model "$ALPHA_QEMU"
heading "The guest's slowdown under the EV67 model, in the host's CPU time, beside unpatched QEMU; both on counted time"
# shellcheck disable=SC2016 # awk's own variables
for program in 'sort -f text' 'gzip -9 -c text text text' 'awk "{ for (i = 1; i <= NF; i++) n[\$i]++ }" text'; do
	times=()
	for _ in 1 2 3 4 5; do
		measure stock stock "$program"
		measure 'counters off' model "$program"
		for perf in "${perfs[@]}"; do
			measure "$perf" model "$perf -o output -- $program"
		done
	done
	figure "${program%% *}, counters off" "${times[counters off]}" "${times[stock]}" ms at-most 1.05
	for perf in "${perfs[@]}"; do
		figure "${program%% *}, $perf" "${times[$perf]}" "${times[stock]}" ms at-most 15
	done
done
for guest in stock model; do
	echo >&"${commands[$guest]}"
done
wait
