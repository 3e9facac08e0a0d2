# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# perf profileme report beside perf report, on made-up recordings of Alpha's libc.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"

need perf alpha-tools cost
install_packages test
make_scratch
cd "$SCRATCH" || exit
export PERFX_CACHE=$CACHE HOME=$SCRATCH PYTHONPATH=$ROOT/tools:$ROOT/tools/testing

# recording SAMPLES PCS: replaces perf.data.
recording() {
	"$PYTHON" -B "$ROOT/tools/testing/profileme/large_recording.py" \
		"$(realpath "$("${ALPHA_CROSS}gcc" -print-file-name=libc.so.6.1)")" "$1" "$2" perf.data
}

heading "perf profileme report"
recording 500000 20000
measure few-samples "$PERF" profileme report
recording 500000 200000
measure many-pcs "$PERF" profileme report
recording 5000000 20000
for _ in 1 2 3 4 5; do
	measure stock "$PERF" report --stdio
	measure ours "$PERF" profileme report
	measure by-pc "$PERF" profileme report --pc
done

figure "5M samples: CPU time, over perf report's" "$(seconds ours)" "$(seconds stock)" s at-most 1
figure "5M samples, --pc: CPU time, over perf report's" "$(seconds by-pc)" "$(seconds stock)" s at-most 1
figure "5M samples: peak memory, over perf report's" "$(megabytes ours)" "$(megabytes stock)" MB at-most 1
figure "peak memory for 5M samples, over that for 0.5M" "$(megabytes ours)" "$(megabytes few-samples)" MB at-most 1.1
awk -v more="$(megabytes many-pcs)" -v fewer="$(megabytes few-samples)" \
	'BEGIN { printf "each further distinct PC takes %.0f bytes\n", (more - fewer) * 1e6 / 180000 }'
