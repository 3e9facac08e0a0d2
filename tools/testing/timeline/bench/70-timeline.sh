# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# perf timeline beside perf script, on the same files. Both write to /dev/null.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"

need perf programs cost
build_programs main timeline
build_programs main vpa-dtl
make_scratch
cd "$SCRATCH" || exit
export HOME=$SCRATCH

generate() { "$PROGRAMS/main/timeline/generate" cpus=4 "$@" >perf.data; }

# compare WHAT OPTION...: in turns, since a shared machine's speed drifts.
compare() {
	local input=(-i perf.data "${@:2}")
	rm -f script svg json
	for _ in 1 2 3 4 5; do
		measure script "$PERF" script "${input[@]}"
		measure svg "$PERF" timeline "${input[@]}"
		measure json "$PERF" timeline --json "${input[@]}"
	done
	figure "$1: SVG / perf script" "$(seconds svg)" "$(seconds script)" s at-most 1
	figure "$1: JSON / perf script" "$(seconds json)" "$(seconds script)" s at-most 1
}

heading "perf timeline, in CPU seconds"
{
	echo "ffffffff81000000 T _text"
	for ((i = 1; i <= 1000; i++)); do printf '%x T function_%d\n' $((0xffffffff81000000 + 256 * i)) $i; done
} >kallsyms
generate turns=25000 samples=10
compare "1 million samples, 100,000 switches" --kallsyms kallsyms
small_svg=$(megabytes svg | tail -n 1) small_json=$(megabytes json | tail -n 1)
generate turns=100000 samples=10
measure large-svg "$PERF" timeline -i perf.data --kallsyms kallsyms
measure large-json "$PERF" timeline --json -i perf.data --kallsyms kallsyms
generate turns=12500 samples=10 pipe=1
compare "500,000 samples in a pipe's format" --kallsyms kallsyms

"$PROGRAMS/main/vpa-dtl/generate" kallsyms=kallsyms entries=1000000 >perf.data
compare "1 million dispatches" --kallsyms kallsyms

if "$PERF" record -q -a -m 8M -e sched:sched_switch,sched:sched_wakeup -o perf.data -- \
	"$PERF" bench sched pipe -l 100000 >/dev/null 2>&1; then
	compare "Tracepoints of perf bench sched pipe"
else
	echo "Skipped tracepoints: this user may not record them."
fi

heading "perf timeline: growth"
figure "SVG's memory: 4 million / 1 million samples" "$(megabytes large-svg)" "$small_svg" MB at-most 1.2
figure "JSON's memory: 4 million / 1 million samples" "$(megabytes large-json)" "$small_json" MB at-most 1.2
