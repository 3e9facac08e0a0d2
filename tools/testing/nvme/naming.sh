# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2086,SC2154
# Part of 40-nvme-fakes.sh: naming events and drives, listing them, and the metrics.

own_suite() {
	plug_in ''
	expect_lines "$(perf test 'NVMe PMU')" ': Ok$' 6
}
check "perf test's suite passes" own_suite

spellings() {
	local event
	for event in $HEAT nvme_nvme0/event=smart_temperature/ nvme0/config=0x20001/ nvme0/SMART_Temperature/ \
		nvme_S4EW-01/smart_temperature/ S4EW-01/smart_temperature/; do
		plug_in serial=S4EW-01
		expect_match "$(csv -e "$event" true)" "^310,K,$event,"
	done
	expect_match "$(csv -e nvme0/smart_temperature,name=heat,metric-id=m,cpu=0/ true)" '^310,K,heat,'
	plug_in 'serial=S1;serial=0042X 2.1.2=333'
	expect_match "$(csv -e nvme_0042X/smart_temperature/ true)" '^333,K,'
	expect_match "$(csv -e "smart_temperature/serial='0042X'/" true)" '^333,K,nvme_0042X/'
}
check "every spelling of an event and a drive" spellings

scales() {
	local out
	plug_in 'endurance 2.32.16+=3 2.96.16+=2 2.128.16=7000 9.80.16+=4'
	out=$(csv -e smart_data_units_read,smart_ctrl_busy_time,endurance_media_units_written \
		-e nvme0/smart_power_on_hours,lifetime/ true)
	expect_match "$out" '^1536000,B,nvme0/smart_data_units_read/,'
	expect_match "$out" '^120,s,nvme0/smart_ctrl_busy_time/,'
	expect_match "$out" '^4000000000,B,nvme0/endurance_media_units_written/,'
	expect_match "$out" '^7000,h,"nvme0/smart_power_on_hours,lifetime/",'
}
check "units, scales and lifetime; a name with a comma stays one CSV field" scales

rows() {
	local out
	plug_in '2.1.2=300;fdp 2.1.2=320 22.0.16+=9'
	out=$(csv -e smart_temperature,fdp_hbmw true)
	expect_equal "$(counts "$out" $HEAT) $(counts "$out" nvme1/smart_temperature/)" '300 320'
	expect_equal "$(counts "$out" $WRITTEN) $(counts "$out" nvme1/fdp_hbmw/)" '? 9'
	out=$(csv -e smart_temperature/name=t/ true)
	expect_equal "$(counts "$out" 't [nvme0]') $(counts "$out" 't [nvme1]')" '300 320'
	expect_equal "$(counts "$(csv -e nvme0/smart_temperature,name=t/,nvme1/smart_temperature,name=t/ true)" t)" '300 320'
}
check "each drive has its own row" rows

mistakes() {
	plug_in 'serial=S0'
	expect_refusal "no NVMe drive is named 'nvme7'" perf stat -e nvme7/smart_temperature/ true
	expect_refusal 'nvme0 or nvme_S0' perf stat -e nvme_S9/smart_temperature/ true
	expect_refusal "Did you mean 'smart_temperature'" perf stat -e nvme0/smart_temprature/ true
	expect_refusal "Did you mean 'smart_temperature'" perf stat -e smart_temprature true
	expect_refusal "unexpected nvme event term 'lifetme'" perf stat -e nvme0/fdp_mbe,lifetme/ true
	expect_refusal 'missing nvme event or config term' perf stat -e nvme0// true
	expect_refusal 'has no namespace 9' perf stat -e nvme0/smart_temperature,nsid=9/ true
	expect_refusal 'nvme_write_iops' perf stat -M nvme_iops true
	expect_refusal 'Use -M nvme_write_iops' perf stat -e nvme_write_iops true
	expect_refusal "Did you mean 'smart_temperature'" perf stat -e S0/smart_temprature/ true
	expect_refusal 'counted but not sampled' perf record -o /dev/null -e $HEAT true
	expect_refusal 'counted but not sampled' perf top --stdio -e $HEAT
	expect_equal "$(grep -c opcode "$SENT")" 0
}
check "mistakes are named, and reach no drive" mistakes

hostile_strings() {
	plug_in 'serial=a%22,%5c%0a%ff model=%3dx%22,%1b%ff'
	perf stat -j -e 'nvme/smart_temperature,serial=a_____/' true |
		"$PYTHON" -c 'import json, sys; assert json.load(sys.stdin)["event"] == "nvme_a_____/smart_temperature/"'
	expect_equal "$(counts "$(csv -e 'nvme/smart_temperature,serial=a_____/' true)" nvme_a_____/smart_temperature/)" 310
	"${FAKES[@]}" "$PERF" list -j nvme | "$PYTHON" -c 'import json, sys; assert "_x____" in str(json.load(sys.stdin))'
}
check "a drive's strings stay text in CSV and JSON" hostile_strings

listing() {
	local out encodings
	plug_in ';fdp ocp zns log00'
	out=$(perf list --details nvme)
	expect_lines "$out" '/config=0x20001/' 2
	expect_match "$out" 'nvme_nvme1/config=0x2100000/'
	expect_no_match "$out" 'nvme_nvme0/config=0x[1245][0-9a-f]{6}'
	expect_match "$out" 'nvme_write_amplification'
	expect_match "$(perf list --deprecated --details nvme)" 'nvme_nvme0/config=0x2100000/'
	encodings=$(grep -o 'nvme_nvme./config=.*/' <<<"$out" | paste -sd,)
	expect_no_match "$(csv -e "$encodings" true)" 'not supported|error'
	expect_equal "$(perf list --details nvme1 | grep -o 'nvme./config=0x20001')" nvme1/config=0x20001
	expect_match "$(perf list)" smart_temperature
	expect_no_match "$(<"$SENT")" 'rejected|nvme0 opcode=02 id=c0'
}
check "perf list hides what a drive lacks, raises no error, and its encodings parse" listing

laziness() {
	plug_in ''
	perf stat true
	perf stat -e task-clock,duration_time -I 10 --interval-count 1 true
	perf record -o lazy.data -e cpu-clock true
	perf report -i lazy.data --stdio
	perf list sw branch
	expect_refusal 'nosuch' perf stat -e nosuch true
	expect_refusal 'nosuch' perf stat -e 'nosuch*/event=1/' true
	expect_equal "$(<"$SENT")" ''
	perf stat -e smart_temperature true
	expect_match "$(<"$SENT")" '^look'
}
check_mixed "other commands never look for a drive" laziness

metrics() {
	local out seconds
	plug_in 'fdp 2.1.2=250 2.80.16+=5000 2.48.16+=1000 22.0.16+=1000 22.16.16+=2500;2.1.2=0'
	out=$(csv -M nvme sleep 0.2)
	expect_match "$(metric "$out" nvme_temperature_celsius)" '^-23\.[12]$'
	expect_equal "$(counts "$out" nvme1/smart_temperature/)" -
	expect_equal "$(metric "$out" nvme_write_amplification)" 2.50
	# The fourth field is the time between the two readings.
	seconds=$(awk -F, '$3 == "nvme0/smart_host_write_commands/" { print $4 / 1e9 }' <<<"$out")
	expect_between "$seconds" 0.2 60
	expect_between "$(metric "$out" nvme_write_iops | awk -v s="$seconds" '{ print $1 * s }')" 4990 5010
	expect_between "$(metric "$out" nvme_write_bandwidth | awk -v s="$seconds" '{ print $1 * s }')" 508 516
}
check "the metrics follow from the counts" metrics

coarse_ratio() {
	plug_in 'endurance 9.64.16+=1 9.80.16+=2'
	expect_equal "$(metric "$(csv -M nvme_write_amplification true)" nvme_write_amplification)" ''
	plug_in 'endurance 9.64.16+=100 9.80.16+=200'
	expect_equal "$(metric "$(csv -M nvme_write_amplification true)" nvme_write_amplification)" 2.00
}
check "coarse counters give no ratio" coarse_ratio

metric_columns() {
	local out
	plug_in '@3:errno=4;2.1.2=300'
	out=$(intervals 2 -M nvme_temperature_celsius --metric-only | grep ,)
	expect_match "$out" '^time,C  nvme_temperature_celsius \[nvme0\],C  nvme_temperature_celsius \[nvme1\],$'
	expect_lines "$out" '^[ 0-9.]+,36\.[89],26\.[89],$' 1
	expect_lines "$out" '^[ 0-9.]+,,26\.[89],$' 1
}
check "--metric-only has a column for each drive, and keeps it when a reading is missed" metric_columns
