# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What a sample costs, beside the stock driver's. Documentation/measurements.md has the method.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../lib/common.sh"
# shellcheck source=scripts/lib/show.sh
. "$ROOT/scripts/lib/show.sh"

need alpha-qemu alpha-kernel alpha-stock-kernel alpha-root
make_scratch
cd "$SCRATCH" || exit
head -c 100000 "$LINUX_TREE/MAINTAINERS" >text
cat >job <<'EOF'
set -e
cp text /tmp
cd /tmp
perf record -q -o data -c 20011 -R -d -W -e "$1" -- gzip -9 text
perf evlist -i data -v | sed -n '1s/.*sample_type: \([^,]*\).*/\1/p'
perf script -i data -F tid | wc -l
EOF

# record EVENT LAB_OPTION...: sets fields, samples, interrupts, and each: the mean cost of one.
record() {
	"$ROOT/scripts/lab" alpha --cpus 1 --repeatable --model interrupts=totals.csv "${@:2}" -- sh job "$1" >result
	{ read -r fields && read -r samples; } <result
	read -r interrupts each < <(awk -F, 'NR == 2 { print $2, $4 / $3 }' totals.csv)
}

# The stock driver neither parks a counter nor writes it twice.
record cycles --kernel "$ALPHA_STOCK_KERNEL" --model restrictions=ignore
stock=$each stock_fields=$fields

# compare WHAT COST TARGET
compare() {
	[[ $fields == "$stock_fields" ]] || die "the samples hold $fields, and the stock driver's $stock_fields"
	figure "$1" "$2" "$stock" insns at-most "$3"
}

heading "Instructions for each interrupt, counted by the EV67 model, beside the stock driver's sample"
record cpu/cycles,profileme/
((samples * 100 >= interrupts * 99)) || die "only $samples of $interrupts interrupts gave a sample"
kept=$each
compare "a kept ProfileMe sample" "$kept" 1.25

# What is left of the total when the kept samples are taken off.
for event in cycles:p cpu/cycles,trapped/p; do
	record "$event"
	compare "a sample that $event drops" \
		"$(awk "BEGIN { print ($each * $interrupts - $kept * $samples) / ($interrupts - $samples) }")" 0.4
done
