# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the suite and the benchmark that hold findings against the EV67 model's truth.

need perf alpha-qemu alpha-kernel alpha-root
# shellcheck source=tools/testing/support/programs.sh
. "$ROOT/tools/testing/support/programs.sh"

# record_workload LAB_OPTION...: records WORKLOAD with perf's defaults, in the current folder.
record_workload() {
	"$ROOT/scripts/lab" alpha --cpus 1 --truth truth.csv "$@" -- \
		perf --buildid-dir symbols profileme record -q -o perf.data -- "${WORKLOAD[@]}" >/dev/null </dev/null
	report_recording
}

report_recording() {
	"$PERF" --buildid-dir symbols profileme report -i perf.data --pc --json >report.json
	"$PERF" --buildid-dir symbols script -i perf.data --show-mmap-events -F pid | grep MMAP >mapped
}

# judge_findings REPORT
judge_findings() { "$PYTHON" -B "$ROOT/tools/testing/profileme/findings.py" truth.csv "$1" mapped; }
