# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# STOCK_PERF: unpatched perf, built as ours is. The baseline for tests and benchmarks.

need linux-source
# shellcheck source=scripts/lib/perf.sh
. "$ROOT/scripts/lib/perf.sh"

STOCK_PERF=${LINUX_UPSTREAM%/tree}-perf/perf
step "${STOCK_PERF%/perf}" "Building unpatched perf" "$LINUX_UPSTREAM_KEY ${PERF_OPTIONS[*]}" \
	make_perf "$LINUX_UPSTREAM"
