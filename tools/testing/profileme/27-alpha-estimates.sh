# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The figures of perf record and perf report on programs whose right answers are known.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"

need perf alpha-qemu alpha-kernel alpha-root
make_scratch
cd "$SCRATCH" || exit
export HOME=$SCRATCH

# The model sums its truth by address, so the programs are linked away from perf and busybox.
for name in three-tables page-stride; do
	"${ALPHA_CROSS}gcc" -O2 -Wl,-Ttext-segment=0x140000000 -o $name "$ROOT/tools/testing/profileme/data/$name.c"
done
head -c 1000000 /dev/zero >zeros

guest() { "$ROOT/scripts/lab" alpha --cpus 1 --repeatable "$@"; }
holds() { "$PYTHON" -B "$ROOT/tools/testing/profileme/estimates.py" "$PERF" "$@"; }

varying=(cycles:pS instructions:ppS cache-misses:PS cpu/cycles/pS 'cpu/cycles,profileme=1/S' r101:S cpu/config=0x101/S)
fixed=('cpu/cycles,randomize=0/pS' 'cpu/config=0x101,randomize=0/S')
cat >lift-limits <<'EOF'
echo 100000000 >/proc/sys/kernel/perf_event_max_sample_rate
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
EOF
cat >job <<'EOF'
set -e
perf record -o whole.data -e cycles:p -c 50021 sha256sum zeros 2>whole.log
echo 5120 >/proc/sys/kernel/perf_event_max_sample_rate
perf record -o throttled.data -e cycles:p -c 50021 sha256sum zeros 2>throttled.log
. ./lift-limits
for period in 1009 4001 10007; do
	perf record -B -o stride-$period.data -c $period -e cpu/cycles,trapped/p ./page-stride 1000
done
for event; do
	perf record -B -o "$(echo "$event" | tr / _).data" -c 50021 -e "$event" ./page-stride 400
done
EOF
check "the guest records each event" guest -- sh job "${varying[@]}" "${fixed[@]}"
for period in 1009 4001 10007; do
	check "a period of $period finds page-stride's 1,024,000 misses" holds finds_misses stride-$period.data $period 1024000
done
for event in "${varying[@]}"; do
	check "$event has varying periods, and its name" holds periods_vary "${event//\//_}.data" "$event" 50021
done
for event in "${fixed[@]}"; do
	check "$event has a fixed period" holds period_is_fixed "${event//\//_}.data" 50021
done
check "perf script prints cycles:p as the generic event that it is" \
	expect_match "$("$PERF" script -i whole.data 2>&1)" ' 50021 +cycles:p: +1200[0-9a-f]+ [^ ]+ \(/bin/busybox\)$'
check "record and both reports say how many samples throttling cost" \
	holds throttling_is_estimated whole.data throttled.data throttled.log
check "nothing is said where nothing was throttled" expect_no_match "$(<whole.log)" 'kernel throttled'

check "the guest records three-tables" guest --truth truth.csv -- sh -c \
	'. ./lift-limits && perf mem record -c 10007 ./three-tables 30'
check "--sort mem and perf mem report give the shares of the recorded delay" holds shares_are_recorded perf.data
check "those of three-tables are the model's" holds shares_are_true perf.data truth.csv three-tables "${ALPHA_CROSS}objdump"
