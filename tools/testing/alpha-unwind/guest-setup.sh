# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The start of a guest's script that records call chains. Sampling is not throttled, and perf keeps
# a copy of each sampled file in ./symbols.
set -e
echo 1000000 >/proc/sys/kernel/perf_event_max_sample_rate
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
perf() { command perf --buildid-dir "$PWD/symbols" "$@"; }
