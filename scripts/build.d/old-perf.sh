# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# OLD_PERF: unpatched perf 6.12, whichever the base. It knows nothing of inherited sample reads.

OLD_PERF=$(env -u LINUX_SRC LINUX=6.12 "$ROOT/scripts/build" --print stock-perf | sed -zn 's/^STOCK_PERF=//p' | tr -d '\0')
