# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# How many call chains are right, and what they cost.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"
# shellcheck source=tools/testing/support/programs.sh
. "$ROOT/tools/testing/support/programs.sh"

need perf alpha-call-tree alpha-qemu alpha-kernel alpha-root
make_scratch
cd "$SCRATCH" || exit
cp "$ALPHA_CALL_TREE/hostile-code" .
tools=$ROOT/tools/testing/alpha-unwind

# in_guest SCRIPT [LAB_OPTION...]
in_guest() { "$ROOT/scripts/lab" alpha --repeatable --cpus 1 "${@:2}" -- sh -c "$(<"$tools/guest-setup.sh"); $1"; }

heading "Call chains of real programs on the emulated Alpha, with three seeds of the model"
for program in "${REAL_PROGRAMS[@]}"; do
	stage_program "$program"
	for seed in 1 2 3; do
		# The seed does not move the timer's samples, so the period does.
		in_guest "
			perf record -q -g -e cpu-clock -c $((100003 + 1000 * seed)) -o $program-cpu-clock-$seed.data ${WORKLOAD[*]}
			perf record -q -g -e cycles:p -c 100003 -o $program-cycles:p-$seed.data ${WORKLOAD[*]}" \
			--model "seed=$seed" >/dev/null
	done
	for file in "$program"-*.data; do
		"$PERF" --buildid-dir "$PWD/symbols" script -i "$file" -F ip,dso,dsoff >"${file%.data}.chains" 2>hints ||
			die "$(<hints)"
	done
	"$PYTHON" -B "$tools/grade.py" --vmlinux "$ALPHA_KERNEL" --files . --files "$ALPHA_ROOT/lib" "$program"-*.chains |
		grep ' samples, '
done

heading "What call chains cost, in the emulated Alpha's instructions"
# shellcheck disable=SC2016 # for the guest's shell
in_guest '
	for option in "" -g; do
		perf record -q $option -e cpu-clock -o cost.data time -o "seconds$option" -f %e ./lua work.lua 4
	done
	./hostile-code cpu-clock >cpu-clock
	./hostile-code cycles:p >cycles:p' >/dev/null
echo "Lua with -g over Lua without, at a sample every 250000: $(ratio "$(<seconds-g)" "$(<seconds)")"
for event in cpu-clock cycles:p; do
	read -r kind longest _ < <(sort -k2nr "$event")
	echo "Longest sample of hostile code with $event: $longest ($kind); over a tick: $(ratio "$longest" 976562)"
done
