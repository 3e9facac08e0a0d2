# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# ALPHA_QEMU: the folder of QEMU and PALcode with our model of the counters.

need qemu-source
# shellcheck source=scripts/lib/qemu.sh
. "$ROOT/scripts/lib/qemu.sh"

fetch_meson
step "$WORK/qemu" "Laying the EV67 model over QEMU" \
	"$QEMU_UPSTREAM_KEY $(fingerprint tools/ev67 tools/lab/qemu scripts/patches/qemu)" \
	assemble "$QEMU_UPSTREAM" qemu tools/ev67 tools/lab/qemu
ALPHA_QEMU=$WORK/alpha-qemu
step "$ALPHA_QEMU" "Building QEMU with the EV67 model" \
	"$(key_of "$WORK/qemu") $(fingerprint scripts/lib/qemu.sh tools/lab/alpha/devices.mak)" \
	make_qemu "$WORK/qemu/tree"
