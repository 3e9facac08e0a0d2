# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Building the Alpha emulator and its PALcode, with or without our model.

# QEMU needs meson 1.5, which Debian 12 has only as a backport. Its source tree may bring one.
fetch_meson() {
	local wheels=("$QEMU_UPSTREAM"/python/wheels/meson-*)
	((${#wheels[@]})) || step "$CACHE/meson" "Downloading meson" debian unpack_debs bookworm-backports . meson
}

# make_qemu TREE: builds ./qemu-system-alpha and ./palcode/palcode-clipper. For use in a step.
make_qemu() {
	local tree=$1 devices=$ROOT/tools/lab/alpha/devices.mak
	export PYTHONPATH=$CACHE/meson/usr/lib/python3/dist-packages PYTHONDONTWRITEBYTECODE=1
	afresh_if_changed "$QEMU_UPSTREAM_KEY $(fingerprint scripts/lib/qemu.sh tools/lab/alpha/devices.mak)"
	if [[ ! -f configured ]]; then
		cp "$devices" lab.mak
		"$tree/configure" --python="$PYTHON" --target-list=alpha-softmmu \
			--without-default-features --without-default-devices \
			--with-devices-alpha="$(realpath --relative-to="$tree/configs/devices/alpha-softmmu" lab)" \
			--disable-download --disable-werror --disable-debug-info --disable-install-blobs \
			--enable-virtfs --enable-attr
		touch configured
	fi
	ninja -j"$JOBS" qemu-system-alpha

	rm -rf palcode
	cp -r "$tree/roms/qemu-palcode" palcode
	# At -O2 the compiler crashes.
	CPATH=$tree make -C palcode -j"$JOBS" CROSS="$ALPHA_CROSS" OPT=-O1
}
