# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# perf profileme report beside perf report, on made-up recordings of Alpha's libc.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../lib/common.sh"
# shellcheck source=scripts/lib/show.sh
. "$ROOT/scripts/lib/show.sh"

need perf alpha-tools
make_scratch
cd "$SCRATCH" || exit
export HOME=$SCRATCH

# recording SAMPLES PCS: replaces perf.data.
recording() {
	"$PYTHON" -B "$ROOT/scripts/test.d/profileme-report/large.py" \
		"$(realpath "$("${ALPHA_CROSS}gcc" -print-file-name=libc.so.6.1)")" "$1" "$2" perf.data
}

# measure ARGUMENT...: perf's least CPU seconds and its peak megabytes, of three runs.
measure() {
	"$PYTHON" - "$PERF" "$@" <<-'EOF'
		import os, subprocess, sys
		def run():
		    _, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
		                                                  stderr=subprocess.DEVNULL).pid, 0)
		    assert status == 0
		    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
		print(*min(run() for _ in range(3)))
	EOF
}

heading "perf profileme report"
recording 500000 20000
read -r _ few_samples < <(measure profileme report)
recording 500000 200000
read -r _ many_pcs < <(measure profileme report)
recording 5000000 20000
read -r stock stock_memory < <(measure report --stdio)
read -r ours memory < <(measure profileme report)
read -r by_pc _ < <(measure profileme report --pc)

figure "5M samples: CPU time, over perf report's" "$ours" "$stock" s at-most 1
figure "5M samples, --pc: CPU time, over perf report's" "$by_pc" "$stock" s at-most 1
figure "5M samples: peak memory, over perf report's" "$memory" "$stock_memory" MB at-most 1
figure "peak memory for 5M samples, over that for 0.5M" "$memory" "$few_samples" MB at-most 1.1
awk -v more="$many_pcs" -v fewer="$few_samples" \
	'BEGIN { printf "each further distinct PC takes %.0f bytes\n", (more - fewer) * 1048576 / 180000 }'
