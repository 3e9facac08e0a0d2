# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The driver is safe under each reading of the hardware, and the races really came about.
# Statistical: see scripts/test.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"
# shellcheck source=scripts/lib/kselftest.sh
. "$ROOT/scripts/lib/kselftest.sh"
# shellcheck source=tools/testing/profileme/readings.sh
. "$ROOT/tools/testing/profileme/readings.sh"

need alpha-selftests alpha-qemu alpha-kernel alpha-root
make_scratch

for name in held entry switch exit; do
	alpha_selftests "$name" "--repeatable $(reading $name) --model interrupts=$SCRATCH/$name.csv" \
		./races 'EVENTS=1000 ./any_attribute' 'DURATION_MS=40 ./stress'
done

alpha_selftests slow "--repeatable $(reading slow)" './firmware -t a_window_is_read_only_once_it_has_closed'

# The rearm that is proven on an ES47, with the most awkward timings.
stop_to_rearm=/sys/module/alpha_pmu/parameters/stop_to_rearm
alpha_selftests "held, stopping to rearm" "--repeatable $(reading held)" \
	"echo 1 >$stop_to_rearm" ./races 'DURATION_MS=40 ./stress'

# What is stale or undefined must not reach a sample. Late interrupts only make these slow.
for name in held entry; do
	alpha_selftests "$name, on time" "--repeatable $(reading $name) --model hold-percent=0" \
		'./filters -t a_sample_matches_every_filter_that_is_set' \
		'./memory -t an_early_kill_has_no_dtb_result' \
		'./profileme -t a_mispredicted_jump_has_retired -t the_raw_record_is_aligned_and_all_written'
done

# drains_in_a_sample SETTING: the calls that wait for the pipeline, in the mean ProfileMe interrupt.
drains_in_a_sample() (
	cd "$SCRATCH" || exit
	"$ROOT/scripts/lab" alpha --repeatable --cpus 1 --model interrupts=drains -- sh -ec "
		echo $1 >$stop_to_rearm
		perf record -q -o /tmp/data -c 100003 -e cycles:p -- seq 20000 >/dev/null"
	awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
		NR == 2 { printf "%.0f", $column["drains"] / $column["measured"] }' drains
)
check "ProfileMe is rearmed with two writes" test "$(drains_in_a_sample 0)" = 2
check "stop_to_rearm adds a disable and an enable" test "$(drains_in_a_sample 1)" = 4

came_about() {
	awk -F, -v name="$1" 'FNR == 1 { for (i = 1; i <= NF; i++) if ($i == name) column = i; next }
		column { sum += $column } END { print sum + 0; exit sum < 20 }' "$SCRATCH"/*.csv
}
for race in at_entry while_disabled across_{stop,reload,mode_switch,task_switch}; do
	check "the model counted at least 20 interrupts ${race//_/ }" came_about "$race"
done
