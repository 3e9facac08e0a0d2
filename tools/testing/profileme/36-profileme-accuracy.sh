# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# perf profileme's estimates against the EV67 model's exact totals, for two programs of busybox.
# Documentation/measurements.md has the method.
# Statistical: see scripts/test.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"

install_packages alpha-user
need perf alpha-qemu alpha-kernel alpha-root
make_scratch
cd "$SCRATCH" || exit

accuracy() { "$PYTHON" -B "$ROOT/tools/testing/profileme/accuracy.py" "$@"; }
counted_lab() { "$ROOT/scripts/lab" alpha --cpus 1 --repeatable --truth truth.csv --timeout 900 -- "$@"; }

# within_sampling_error RATE_OPTION PROGRAM ARGUMENT...
within_sampling_error() {
	local rate=$1
	shift
	# A run of a tenth of a second needs a rate at which the kernel would throttle.
	counted_lab sh -c "echo 1000000 >/proc/sys/kernel/perf_event_max_sample_rate
		echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
		perf --buildid-dir symbols profileme record -q -o perf.data -m 4096 $rate -- $* >/dev/null"
	"$PERF" --buildid-dir symbols profileme report --pc --json >report.json
	"$PERF" --buildid-dir symbols script --show-mmap-events -F pid | grep MMAP >mapped
	accuracy estimates truth.csv report.json mapped "$1" | tee -a figures
}

model_counts_as_qemu_user_does() {
	local stepwise=-one-insn-per-tb
	[[ $(qemu-alpha -h) == *$stepwise* ]] || stepwise=-singlestep
	head -c 6000 "$ROOT/COPYING" >small
	counted_lab perf profileme record -q -o perf.data -c 20000 -- gzip -9 -k small
	qemu-alpha -L "$ALPHA_ROOT" $stepwise -d exec,nochain -dfilter 0x120000000+0x1000000 -D trace \
		"$ALPHA_ROOT/bin/busybox" gzip -9 -kf small
	accuracy executions truth.csv trace | tee -a figures
}

# Undoing this block takes random steps through 1.6 MB: more than the DTB reaches.
dd if="$ALPHA_ROOT/lib/libc.so.6.1" bs=1000 skip=300 count=400 status=none | bzip2 >binary.bz2
dd if="$ALPHA_ROOT/lib/libc.so.6.1" bs=1000 skip=300 count=120 status=none >binary
touch figures
check "bunzip2, at a fixed period: the estimates are within their sampling error" \
	within_sampling_error -c8000 bunzip2 -c binary.bz2
check "gzip, at a fixed frequency: the estimates are within their sampling error" \
	within_sampling_error -F50000 gzip -9 -c binary
check "some of those instructions mispredict, and some miss the DTB" expect_match "$(tr -d '\n' <figures)" \
	'DTB miss rate [^;]*greatest [1-9].*mispredict rate [^;]*greatest [1-9]'
check "the model counts executions as qemu-user does" model_counts_as_qemu_user_does
sed 's/^/# /' figures
