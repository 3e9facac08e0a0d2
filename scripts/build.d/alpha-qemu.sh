# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# ALPHA_QEMU: the folder of QEMU and PALcode with our model of the counters.

need qemu-source
# shellcheck source=scripts/lib/qemu.sh
. "$ROOT/scripts/lib/qemu.sh"

assemble_qemu() {
	link_tree "$QEMU_UPSTREAM" "$QEMU_UPSTREAM_KEY"
	# shellcheck disable=SC2046
	apply_patches "$QEMU_UPSTREAM" "$PWD/ours" $(list_patches qemu)
	add_overlay "$QEMU_UPSTREAM" tools/ev67 tools/lab/qemu
	lay_ours "$QEMU_UPSTREAM" tree
}

fetch_meson
step "$SHARED_WORK/qemu" "Laying the EV67 model over QEMU" \
	"$QEMU_UPSTREAM_KEY $(fingerprint tools/ev67 tools/lab/qemu scripts/patches/qemu)" assemble_qemu
ALPHA_QEMU=$SHARED_WORK/alpha-qemu
step "$ALPHA_QEMU" "Building QEMU with the EV67 model" \
	"$(key_of "$SHARED_WORK/qemu") $(fingerprint scripts/lib/qemu.sh tools/lab/alpha/devices.mak)" \
	make_qemu "$SHARED_WORK/qemu/tree"
