# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# STOCK_QEMU: the folder of unpatched QEMU and PALcode, built as ours are. A baseline for benchmarks.

need qemu-source
# shellcheck source=scripts/lib/qemu.sh
. "$ROOT/scripts/lib/qemu.sh"

fetch_meson
STOCK_QEMU=${QEMU_UPSTREAM%/tree}-alpha
step "$STOCK_QEMU" "Building unpatched QEMU" \
	"$QEMU_UPSTREAM_KEY $(fingerprint scripts/lib/qemu.sh tools/lab/alpha/devices.mak)" make_qemu "$QEMU_UPSTREAM"
