# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Reading stored recordings: exact totals in every command, the PERFILE3 format, and bad input.
# shellcheck source=tools/testing/sample-read/lib.sh
. "$(dirname "$0")/sample-read/lib.sh"

need perf stock-perf
enter_scratch
cp "$DATA"/*.data .

timeline() { "$1" script --ns -F tid,time,period,event -i "${@:2}"; }
truth_of() { echo "$DATA/${1%%.*}.truth.csv"; }
is_true() { python3 "$HERE/truth.py" "$(truth_of "$1")"; }
sample_records() { "$PERF" report --stats -i "$1" | awk '/SAMPLE events/ && !seen++ { print $3 }'; }
damage() { python3 "$HERE/damage.py" "$@"; }

# expected FILE [TID]: the total of each event, in their order.
expected() {
	awk -F, -v tid="${2:-}" 'NR > 1 && (tid == "" || $3 == tid) { if (!($8 in sum)) order[n++] = $8; sum[$8] += $9 }
		END { for (i = 0; i < n; i++) printf "%.0f\n", sum[order[i]] }' "$(truth_of "$1")" | xargs
}

script_is_exact() {
	timeline "$PERF" "$1" 2>errors | is_true "$1"
	expect_equal "$(<errors)" ""
}

report_is_exact() {
	local option
	for option in --no-group --disable-order; do
		expect_equal "$("$PERF" report --stdio -s comm --no-group "$option" -i "$1" |
			sed -n 's/^# Event count (approx.): //p' | xargs)" "$(expected "$1")"
	done
	expect_equal "$("$PERF" report -q --group -F period,cpu -i "$1" | awk 'NF { NF--; print }' | xargs)" "$(expected "$1")"
}

dump_is_exact() {
	expect_equal "$("$PERF" report -D -i "$1" | awk '/^\.+ id .*, period / { sum += $NF } END { printf "%.0f", sum }')" \
		"$(($(expected "$1" | tr ' ' +)))"
}

# inject_converts FILE [OPTION]: to a file and to a pipe, for unpatched perf and for us.
inject_converts() {
	local output
	"$PERF" inject -i "$@" -o converted
	"$PERF" inject -i "$@" >converted.pipe
	for output in converted converted.pipe; do
		timeline "$STOCK_PERF" "$output" | is_true "$1"
		timeline "$PERF" - <converted.pipe | is_true "$1"
		expect_equal "$(sample_records "$output")" "$(sample_records "$1")"
		expect_no_match "$("$PERF" evlist -v -i "$output")" '\|READ.* inherit: 1'
		[[ $1 == cpu-wide.data ]] ||
			expect_match "$("$PERF" report --header-only -i "$output")" 'inherited events, portable form'
	done
}

for file in threads-migrate.data fork-tree.pipe.data inherit-stat.data tid-reuse.data exec-nonleader.data cpu-wide.data; do
	check "$file: script gives each life's total" script_is_exact "$file"
	check "$file: report and report --group give each event's total" report_is_exact "$file"
	[[ $file == cpu-wide.data ]] || check "$file: -D shows the periods" dump_is_exact "$file"
	check "$file: inject converts it" inject_converts "$file"
done
check "inject -b converts too" inject_converts tid-reuse.data -b

final_counts() {
	local truth
	truth=$(awk -F, 'NR > 1 && $10 != "" { print $3, $8, $10 }' "$(truth_of inherit-stat)" | sort)
	"$PERF" inject -i inherit-stat.data >stat.pipe
	for file in inherit-stat.data stat.pipe; do
		expect_equal "$("$PERF" report -T -i "$file" | thread_totals | sed 's,/[^ ]*,,' | sort)" "$truth"
	done
	expect_equal "$("$PERF" report -D -i inherit-stat.data | awk '/PERF_RECORD_READ:/ {
		sub("/.*", "", $(NF - 1)); sum[$(NF - 2) " " $(NF - 1)] += $NF } END { for (k in sum) print k, sum[k] }' | sort)" "$truth"
}
check "report -T and -D give each thread's final counts" final_counts

filters_come_after_the_subtraction() {
	local all from to
	all=$(timeline "$PERF" threads-migrate.data)
	read -r from to < <(awk '{ sub(":", "", $2) } NR == 300 || NR == 600 { print $2 }' <<<"$all" | xargs)
	expect_equal "$(timeline "$PERF" threads-migrate.data --time "$from,$to")" \
		"$(awk -v from="$from:" -v to="$to:" '$2 >= from && $2 <= to' <<<"$all")"
	expect_equal "$(timeline "$PERF" exec-nonleader.data --comms after2 | awk '/page-faults/ { sum += $3 } END { print sum }')" \
		"$(periods "$PERF" exec-nonleader.data | awk '$1 == "after2" && /page-faults/ { sum += $3 } END { print sum }')"
	expect_equal "$("$PERF" report --stdio --no-group -s pid --percentage relative --tid 12 -i exec-nonleader.data |
		sed -n 's/^# Event count (approx.): //p' | xargs)" "$(expected exec-nonleader 12)"
}
check "filters apply after the subtraction" filters_come_after_the_subtraction

without_tips() { grep -v '^# (.*[Tt]ip'; }
as_before() {
	local command
	for command in "script -f" "report -f --stdio --header" "report -f -D"; do
		# shellcheck disable=SC2086
		diff <("$STOCK_PERF" $command -i "$1" 2>&1 | without_tips) <("$PERF" $command -i "$1" 2>&1 | without_tips)
	done
}
check "a CPU-wide recording gives the output of unpatched perf" as_before cpu-wide.data

targets_at_the_end() {
	damage targets-last cpu-wide.data tail.data
	timeline "$PERF" tail.data | is_true cpu-wide
}
check "a CPU-wide event is known for one even if the file says so last" targets_at_the_end

inject_keeps_idle_leaders() {
	damage stop-leader tid-reuse.data idle.data
	"$PERF" inject -i idle.data -o converted
	expect_equal "$(sample_records converted)" 120
}
check "inject keeps samples whose leader has not advanced" inject_keeps_idle_leaders

lost_records() {
	damage lose-task-records tid-reuse.data lost.data
	timeline "$PERF" lost.data 2>errors | is_true tid-reuse
	expect_equal "$(grep -c 'may be inexact' errors)" 1
	expect_match "$(<errors)" 'no stream ids'
}
check "without FORK and EXIT, a fall starts a life, and one warning says so" lost_records

never_wrapped() {
	damage negative threads-migrate.data negative.data
	expect_no_match "$(timeline "$PERF" negative.data 2>errors)" '[0-9]{19}'
	expect_match "$(<errors)" 'In 1 sample.* out of range'
}
check "a negative value gives a warning, and no wrapped period" never_wrapped

# refused_by_all FILE REGEX
refused_by_all() {
	local command
	for command in script "report --stdio" "report -D" "report -T" "annotate --stdio" "inject -o converted"; do
		# shellcheck disable=SC2086
		expect_refusal "$2" "$PERF" $command -i "$1"
	done
}

# damage_is_refused HOW FILE REGEX
damage_is_refused() { refused_by_all bad.data "$(damage "$1" "$2" bad.data | sed "s/.*/${3}/")"; }

for file in tid-reuse.data fork-tree.pipe.data; do
	check "$file: a block that is cut short" damage_is_refused short "$file" 'offset &: .*cut short'
	check "$file: a block that is too long" damage_is_refused long "$file" 'offset &: .*too long'
	check "$file: a block of 2^61 values" damage_is_refused huge "$file" 'offset &: .*too long'
	check "$file: an unknown id" damage_is_refused unknown-id "$file" 'offset &: .*id 987654321'
	check "$file: an end within a block" damage_is_refused truncate "$file" 'offset &: .*cut short'
	check "$file: an unknown read_format bit" damage_is_refused unknown-format "$file" 'has bit 5'
done
check "a READ record that is cut short" damage_is_refused short-read inherit-stat.data 'offset &: .*cut short'

# marked_is_read FILE HEADER_SIZE
marked_is_read() {
	cmp <(head -c 8 "$1") <(printf PERFILE3)
	cmp <(tail -c +$(($2 + 1)) "$1" | head -c 32) <(printf '\40\0\0\0\1\0\0\0per-thread-read-values\0\0')
	periods "$PERF" "$1" | expect_workers 100
	periods "$PERF" - < <(cat "$1") | expect_workers 100
	expect_match "$("$PERF" report --header-only -i "$1")" 'inherited events, raw form'
	expect_refusal 'incompatible file format' periods "$STOCK_PERF" "$1"
	"$PERF" inject -i "$1" -o converted
	periods "$STOCK_PERF" converted | expect_workers 100
}

# capabilities_are_checked FILE HEADER_SIZE
capabilities_are_checked() {
	LC_ALL=C sed 's/per-thread-read-values/from-the-distant-future/; s/future\x00/future/' "$1" >future.data
	refused_by_all future.data "requires 'from-the-distant-future'"
	head -c $(($2 + 20)) "$1" >short.data
	refused_by_all short.data "offset $(printf %#x "$2"): .*capabilities is cut short"
}

for marked in "marked.data 104" "marked.pipe.data 16"; do
	read -r file size <<<"$marked"
	check "$file is read, converted, and refused by unpatched perf" marked_is_read "$file" "$size"
	check "$file: an unknown capability is refused by name" capabilities_are_checked "$file" "$size"
done

# public_file FILE SAMPLES SCRIPT: the figures that the folder's README gives.
public_file() {
	expect_equal "$("$PERF" report --stats -f -i "$1" | awk '/SAMPLE events/ && !seen++ { n = $3 } END { print n + 0 }')" "$2"
	[[ $3 != */* ]] || expect_equal "$("$PERF" script -f -G -F tid,period -i "$1" |
		awk '{ sum += $2 } END { printf "%d / %.0f", NR, sum }')" "$3"
}

public=${PUBLIC_PERF_DATA:-$ROOT/../shared/data/perf-data}
if [[ -f $public/README.md ]]; then
	while IFS='|' read -r _ file _ _ _ samples script _ newest _; do
		[[ $samples =~ ^\ [0-9]+\ $ ]] || samples=$newest
		file=$(tr -d '` ' <<<"$file")
		check "public file $file" public_file "$public/$file" "${samples// /}" "$(xargs <<<"$script")"
	done < <(grep -E '^\| .[^ ]+\.data. \| [0-9]+ ' "$public/README.md")
else
	skip "other people's recordings" "set PUBLIC_PERF_DATA to their folder"
fi
