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
few_samples=$(megabytes "$PERF" profileme report)
recording 500000 200000
many_pcs=$(megabytes "$PERF" profileme report)
recording 5000000 20000
stock=$(seconds 3 "$PERF" report --stdio)
stock_memory=$(least runs 2)
ours=$(seconds 3 "$PERF" profileme report)
memory=$(least runs 2)
by_pc=$(seconds 3 "$PERF" profileme report --pc)

figure "5M samples: CPU time, over perf report's" "$ours" "$stock" s at-most 1
figure "5M samples, --pc: CPU time, over perf report's" "$by_pc" "$stock" s at-most 1
figure "5M samples: peak memory, over perf report's" "$memory" "$stock_memory" MB at-most 1
figure "peak memory for 5M samples, over that for 0.5M" "$memory" "$few_samples" MB at-most 1.1
awk -v more="$many_pcs" -v fewer="$few_samples" \
	'BEGIN { printf "each further distinct PC takes %.0f bytes\n", (more - fewer) * 1e6 / 180000 }'
