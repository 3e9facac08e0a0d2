# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What a sample costs, beside the stock driver's. Documentation/measurements.md has the method.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"

need alpha-qemu alpha-kernel alpha-stock-kernel alpha-root
make_scratch
cd "$SCRATCH" || exit
head -c 100000 "$LINUX_TREE/MAINTAINERS" >text
cat >job <<'EOF'
set -e
cp text /tmp
cd /tmp
[ -z "$2" ] || echo "$2" >/sys/module/alpha_pmu/parameters/stop_to_rearm
perf record -q -o data -c 20011 -R -d -W -e "$1" -- gzip -9 text
perf evlist -i data -v | sed -n '1s/.*sample_type: \([^,]*\).*/\1/p'
perf script -i data -F tid 2>hints | wc -l
EOF

lab() { "$ROOT/scripts/lab" alpha --cpus 1 --repeatable --model interrupts=totals.csv --truth truth.csv "$@"; }
total() { awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) column = i } END { print $column }' totals.csv; }

# The instructions that went into searching the code after retired accesses, for their addresses.
searched() {
	local start end
	read -r start end < <("${ALPHA_CROSS}nm" -n "$ALPHA_KERNEL" | grep -A1 ' base_is_unchanged$' | cut -d' ' -f1 | xargs)
	[[ $end ]] || die "the kernel has no function base_is_unchanged"
	awk -F, -v start="pc 0x$start" -v end="pc 0x$end" \
		'length("pc " $1) == length(start) && "pc " $1 >= start && "pc " $1 < end { sum += $3 } END { print sum + 0 }' truth.csv
}

# [STOP_TO_REARM=1] record EVENT LAB_OPTION...: sets fields, samples and interrupts, and for one
# interrupt, each: its mean instructions, and drains: its calls that wait for the pipeline.
record() {
	lab "${@:2}" -- sh job "$1" "${STOP_TO_REARM:-}" >result
	{ read -r fields && read -r samples; } <result
	read -r interrupts each < <(awk -F, 'NR == 2 { print $2, $4 / $3 }' totals.csv)
	drains=$(ratio "$(total drains)" "$(total measured)")
}

# switch_drains LAB_OPTION...: those calls for each time that a counted task sleeps and wakes.
switch_drains() {
	# shellcheck disable=SC2016 # for the guest's shell
	lab "$@" -- perf stat -x, -o counts -e cache-misses,context-switches -- \
		sh -c 'mkfifo /tmp/idle; for i in $(seq 500); do read -t 0.002 <>/tmp/idle; done; true'
	ratio "$(total all_drains)" "$(awk -F, '/context-switches/ { print $1 }' counts)"
}

# The stock driver neither parks a counter nor writes it twice.
stock_driver=(--kernel "$ALPHA_STOCK_KERNEL" --model restrictions=ignore)
record cycles "${stock_driver[@]}"
stock=$each stock_fields=$fields stock_drains=$drains

# compare WHAT COST TARGET
compare() {
	[[ $fields == "$stock_fields" ]] || die "the samples hold $fields, and the stock driver's $stock_fields"
	figure "$1" "$2" "$stock" insns at-most "$3"
}

heading "Instructions for each interrupt, counted by the EV67 model, beside the stock driver's sample"
record cpu/cycles,profileme/
((samples * 100 >= interrupts * 99)) || die "only $samples of $interrupts interrupts gave a sample"
profileme_drains=$drains
compare "a kept ProfileMe sample" "$each" 1.3

# What is left of the total when the kept samples are taken off. Their searches depend on which are kept.
without_searches() { awk "BEGIN { print $each - $(searched) / $interrupts }"; }
dropped() { awk "BEGIN { print ($(without_searches) * $interrupts - $kept * $samples) / ($interrupts - $samples) }"; }
kept=$(without_searches)
for event in cycles:p cpu/cycles,trapped/p; do
	record "$event"
	compare "a sample that $event drops" "$(dropped)" 0.4
done

STOP_TO_REARM=1 record cpu/cycles,profileme/
kept=$(without_searches) stopping_drains=$drains
compare "a kept sample, with stop_to_rearm" "$each" 1.3
STOP_TO_REARM=1 record cycles:p
compare "one that cycles:p drops, with stop_to_rearm" "$(dropped)" 0.4

heading "Calls of wrperfmon that drain the pipeline, counted by the EV67 model"
record cycles
printf '%-58s %9s %9s\n' '' ours stock \
	'a ProfileMe sample' "$profileme_drains" - \
	'a ProfileMe sample, with stop_to_rearm' "$stopping_drains" - \
	'an aggregate sample' "$drains" "$stock_drains" \
	'a counted task leaves the processor and comes back' "$(switch_drains)" "$(switch_drains "${stock_driver[@]}")"
