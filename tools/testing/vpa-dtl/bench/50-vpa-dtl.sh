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
if [[ $PEER_PERF ]]; then
	figure "perf script: 7.3 / ours" "$(seconds peer-script)" "$(seconds script)" s at-least 1.3
	figure "perf report: 7.3 / ours" "$(seconds peer-report)" "$(seconds report)" s at-least 1
	figure "7.3's perf report / perf dtl summary" "$(seconds peer-report)" "$(seconds summary)" s at-least 25
fi
figure "The limit: perf dtl summary / reading the file with dd" "$(seconds summary)" "$(seconds dd)" s at-least 1

heading "vpa-dtl: growth"
generate entries=1000000
measure small "$PERF" report --stdio "${input[@]}"
figure "perf report's memory: 4 million / 1 million entries" "$(megabytes report)" "$(megabytes small)" MB at-most 1.2

for cpus in 4 2048; do
	rm -f small large
	generate entries=4000000 cpus=$cpus
	mv perf.data small.data
	generate entries=40000000 cpus=$cpus
	for _ in 1 2 3 4 5; do
		measure small "$PERF" dtl summary -i small.data --kallsyms kallsyms
		measure large "${summary[@]}"
	done
	figure "$cpus CPUs, summary's time: 40 million / 4 million" "$(seconds large)" "$(seconds small)" s at-most 11
	figure "$cpus CPUs, summary's memory at 40 million / the limit" "$(megabytes large)" 64 MB at-most 1
done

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
echo "$day entries in $(seconds cost) CPU seconds: $(megabytes cost) MB, and a copy of $((copy_size * 512 / 1000)) kB"
figure "memory and copy for a day's entries / the limit" "$(awk -v blocks="$copy_size" '{ print $2 + blocks * 512e-6 }' cost)" \
	64 MB at-most 1
