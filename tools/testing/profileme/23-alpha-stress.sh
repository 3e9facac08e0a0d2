# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Stress on 1, 2 and 4 CPUs, parallel and on counted time, for about MINUTES=N in all (1), from SEED=N.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/kselftest.sh
. "$ROOT/scripts/lib/kselftest.sh"

need alpha-selftests alpha-qemu alpha-kernel alpha-root
each_ms=$((${MINUTES:-1} * 60000 / 6))
for cpus in 1 2 4; do
	lab="--cpus $cpus --timeout $((600 + each_ms / 100)) --model seed=${SEED:-1}"
	alpha_selftests "$cpus in parallel" "$lab --host-time" "SEED=${SEED:-1} DURATION_MS=$each_ms ./stress"
	# With the counters on, a second of counted time takes some 30.
	alpha_selftests "$cpus on counted time" "$lab --repeatable" \
		"SEED=${SEED:-1} DURATION_MS=$((each_ms / 30)) ./stress"
done
