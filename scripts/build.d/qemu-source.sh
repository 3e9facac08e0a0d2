# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# QEMU_UPSTREAM: unmodified QEMU 10.0 with its PALcode, from Debian or from QEMU_SRC.

download_qemu() {
	start_afresh
	unpack_source trixie tree qemu
	rm -rf .apt
}

need alpha-tools
qemu_src=$(chosen_source QEMU_SRC) || exit
if [[ -n $qemu_src ]]; then
	[[ -f $qemu_src/VERSION && -f $qemu_src/roms/qemu-palcode/pal.S ]] ||
		die "QEMU_SRC=$qemu_src is not a QEMU source tree with roms/qemu-palcode"
	qemu_version=$(<"$qemu_src/VERSION")
	[[ $qemu_version == 10.0.* ]] || die "QEMU_SRC=$qemu_src is QEMU $qemu_version; 10.0 is needed"
	QEMU_UPSTREAM=$CACHE/qemu-$(digest <<<"$qemu_src")/tree
	step "${QEMU_UPSTREAM%/tree}" "Copying QEMU $qemu_version" "$qemu_version" copy_source "$qemu_src"
else
	have_apt || die "without apt, name a QEMU 10.0 source tree: make QEMU_SRC=DIR"
	QEMU_UPSTREAM=$CACHE/qemu/tree
	step "$CACHE/qemu" "Downloading QEMU 10.0" debian download_qemu
fi
QEMU_UPSTREAM_KEY="$QEMU_UPSTREAM $(key_of "${QEMU_UPSTREAM%/tree}")"
