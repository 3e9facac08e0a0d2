# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Reading invented dispatch traces, beside perf 7.3. Documentation/measurements.md has the method.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"

need perf programs peer-perf cost
build_programs main vpa-dtl
build_peer_perf 7.3
make_scratch
cd "$SCRATCH" || exit
export HOME=$SCRATCH

generate() { "$PROGRAMS/main/vpa-dtl/generate" kallsyms=kallsyms "$@" >perf.data; }

# A rate means nothing unless all the entries were read.
reads_all() {
	[[ $("$1" report --stdio "${input[@]}" 2>/dev/null) == *"Event count (approx.): $2"$'\n'* ]] ||
		die "$1 did not read $2 entries"
}

input=(-i perf.data --kallsyms kallsyms)
summary=("$PERF" dtl summary "${input[@]}")

heading "vpa-dtl: 4 million entries on 4 CPUs, in CPU seconds"
generate entries=4000000
reads_all "$PERF" 4000000
[[ -z $PEER_PERF ]] || reads_all "$PEER_PERF" 4000000
# In turns, since a shared machine's speed drifts.
for _ in 1 2 3 4 5; do
	measure script "$PERF" script "${input[@]}"
	[[ -z $PEER_PERF ]] || measure peer-script "$PEER_PERF" script "${input[@]}"
	measure report "$PERF" report --stdio "${input[@]}"
	[[ -z $PEER_PERF ]] || measure peer-report "$PEER_PERF" report --stdio "${input[@]}"
	measure summary "${summary[@]}"
	measure dd dd if=perf.data bs=64K
done
script_time=$(least script 1) report_time=$(least report 1) summary_time=$(least summary 1) read_time=$(least dd 1)
if [[ $PEER_PERF ]]; then
	peer_script=$(least peer-script 1) peer_report=$(least peer-report 1)
	figure "perf script: 7.3 / ours" "$peer_script" "$script_time" s at-least 1.3
	figure "perf report: 7.3 / ours" "$peer_report" "$report_time" s at-least 1
	figure "7.3's perf report / perf dtl summary" "$peer_report" "$summary_time" s at-least 25
	echo "The limit: 7.3's perf report / reading the file with dd = $(ratio "$peer_report" "$read_time")"
else
	echo "Without perf 7.3: script $script_time, report $report_time, dtl summary $summary_time, dd $read_time"
fi

heading "vpa-dtl: growth"
report_memory=$(megabytes "$PERF" report --stdio "${input[@]}")
generate entries=1000000
small_memory=$(megabytes "$PERF" report --stdio "${input[@]}")
figure "perf report's memory: 4 million / 1 million entries" "$report_memory" "$small_memory" MB at-most 1.2

generate entries=40000000
large_time=$(seconds 3 "${summary[@]}")
large_memory=$(megabytes "${summary[@]}")
figure "summary's time: 40 million / 4 million entries" "$large_time" "$summary_time" s at-most 11
figure "summary's memory at 40 million entries / the limit" "$large_memory" 64 MB at-most 1

generate entries=4000000 cpus=2048
wide_time=$(seconds 3 "${summary[@]}")
generate entries=40000000 cpus=2048
large_time=$(seconds 2 "${summary[@]}")
large_memory=$(megabytes "${summary[@]}")
figure "2048 CPUs, summary's time: 40 million / 4 million" "$large_time" "$wide_time" s at-most 11
figure "2048 CPUs, summary's memory at 40 million / the limit" "$large_memory" 64 MB at-most 1

heading "vpa-dtl: a day through a pipe"
# 4 CPUs that are each polled 100 times a second and have an entry every time, in perf record's rounds of 50 ms.
# The copy of the pipe counts as memory, since TMPDIR may be.
day=$((4 * 100 * 86400))
mkdir copy
"$PROGRAMS/main/vpa-dtl/generate" pipe=1 per-poll=1 round=5 ring=1048576 entries=$day |
	TMPDIR=$PWD/copy "$SHARED_WORK/cost/cost" "$PERF" dtl export -I 60000 -o day.prom >cost 2>errors &
meter=$! copy_size=0
while kill -0 $meter 2>/dev/null; do
	size=$(find /proc/[0-9]*/fd -lname "$PWD/copy/*" -exec stat -Lc %b {} + 2>/dev/null | head -n 1) || true
	((${size:-0} <= copy_size)) || copy_size=$size
	sleep 0.5
done
wait $meter || die "perf dtl export failed: $(<errors)"
[[ $(awk '/^perf_dtl_dispatches_total/ { sum += $2 } END { print sum }' day.prom) == "$day" ]] ||
	die "perf dtl export did not read $day entries"
echo "$day entries in $(least cost 1) CPU seconds: $(least cost 2) MB, and a copy of $((copy_size * 512 / 1000)) kB"
figure "memory and copy for a day's entries / the limit" "$(awk -v blocks="$copy_size" '{ print $2 + blocks * 512e-6 }' cost)" \
	64 MB at-most 1
