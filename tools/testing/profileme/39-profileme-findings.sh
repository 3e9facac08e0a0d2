# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The findings of perf profileme report against the EV67 model's truth: on Lua, and on unaligned accesses.
# make bench does the same for three more programs. Documentation/measurements.md has the method.
# Statistical: see scripts/test.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"
# shellcheck source=tools/testing/profileme/findings.sh
. "$ROOT/tools/testing/profileme/findings.sh"

make_scratch
cd "$SCRATCH" || exit

findings_hold() {
	record_workload "$@"
	judge_findings report.json | tee -a figures
}

# refuses PYTHON_STATEMENT REGEX: the checker finds the fault that this plants in the section s.
refuses() {
	"$PYTHON" -c "import json, sys; report = json.load(sys.stdin); s = report['sections'][0]; $1
json.dump(report, sys.stdout)" <report.json >planted.json
	expect_refusal "$2" judge_findings planted.json
}

checker_can_fail() {
	refuses "s['findings'][0]['time'] *= 4" 'claims .* of the time, and has'
	refuses "s['findings'][0]['causes'][0]['cause'] = 'dtb-miss'" 'but it accounts for 0.0%'
	refuses "s['findings'][0]['causes'][0]['text'] = 'It takes 95.1 cycles each time'" 'but it takes'
	refuses "s['findings'] = []" 'is not found'
	refuses "s['rows'][0]['dtb'] = {'value': 1.028}" 'dtb is 102.8%'
}

# Each access gets 20 samples. A turn of the loop is 400 instructions, which a period's variation must span.
# The run must also be long beside the kernel's first warnings, which it prints with interrupts off.
handler_is_charged() {
	"${ALPHA_CROSS}gcc" -O2 -g "$PROGRAM_LDFLAGS" -o unaligned "$ROOT/tools/testing/profileme/data/unaligned.c"
	"$ROOT/scripts/lab" alpha --cpus 1 --truth truth.csv -- sh -c "
		echo 1000000 >/proc/sys/kernel/perf_event_max_sample_rate
		echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
		perf --buildid-dir symbols profileme record -q -o perf.data -m 4096 -c 4001 ./unaligned 80000"
	report_recording
	judge_findings report.json | tee -a figures
	"$PYTHON" -B "$ROOT/tools/testing/profileme/unaligned.py" truth.csv report.json | tee -a figures
}

touch figures
stage_program lua
check "Lua: no finding is denied by the truth, and none is missing" findings_hold
check "the checker finds each kind of planted fault" checker_can_fail
check "unaligned accesses are charged all of their handler's time" handler_is_charged
sed 's/^/# /' figures
