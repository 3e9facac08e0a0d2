# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The x86-64 guest with emulated drives. NVME_QEMU: the command that starts its QEMU, as an array.
# NVME_KERNEL: Debian's Linux 6.12. NVME_INITRD: its first files.

NVME_MODULES=(virtio_pci virtio_console 9pnet_virtio 9p overlay crc32c_generic ext4 nvme loop nvme-loop)

# Debian 12's own QEMU, 7.2, has neither FDP nor the OCP log. Later releases' will do.
download_nvme_qemu() {
	start_afresh
	unpack_debs bookworm-backports . qemu-system-{x86,data} seabios
	rm -rf .apt
}

# Keeps the modules that the guest needs, and the order to load them in.
download_nvme_kernel() {
	local package version module
	start_afresh
	open_suite deb bookworm-security
	package=$(apt-cache "${APT_OPTIONS[@]}" depends linux-image-6.12-amd64 | sed -n 's/^ *Depends: //p')
	version=${package#linux-image-}
	unpack_debs bookworm-security package "$package"
	unpack_debs bookworm package busybox-static
	[[ -d package/lib/modules ]] || ln -s ../usr/lib/modules package/lib/modules
	/sbin/depmod -b package "$version"
	mkdir -p root/{bin,modules}
	/sbin/modprobe -C /dev/null -d "$PWD/package" -S "$version" --show-depends -a "${NVME_MODULES[@]}" |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r module; do
		xz -dcf "$module" >"root/modules/$(basename "$module" .xz)"
		basename "$module" .xz
	done >root/modules/order
	mv "package/boot/vmlinuz-$version" vmlinuz
	mv package/bin/busybox root/bin
	rm -rf package .apt
}

pack_nvme_root() {
	rm -rf root
	cp -a "$nvme_kernel/root" root
	cp "$ROOT"/tools/lab/{nvme/init,job.sh} root
	(cd root && find . | sort | cpio --quiet -o -H newc -R 0:0) >initrd.new
	mv initrd.new initrd
}

if ! have_apt || [[ $(uname -m) != x86_64 ]]; then
	die "the NVMe guest needs Debian on x86-64, as it runs this machine's programs on Debian's kernel"
fi
install_packages nvme
if grep -qx VERSION_CODENAME=bookworm /etc/os-release; then
	install_packages nvme-qemu-libraries
	step "$CACHE/nvme-qemu" "Downloading QEMU 10.0 for x86-64" debian download_nvme_qemu
	NVME_QEMU=("$CACHE/nvme-qemu/usr/bin/qemu-system-x86_64" -L "$CACHE/nvme-qemu/usr/share/qemu"
		-L "$CACHE/nvme-qemu/usr/share/seabios")
else
	install_packages nvme-qemu
	NVME_QEMU=(qemu-system-x86_64)
fi

nvme_kernel=$CACHE/nvme-kernel-$(digest <<<"${NVME_MODULES[*]}")
step "$nvme_kernel" "Downloading Debian's Linux 6.12 for x86-64" debian download_nvme_kernel
NVME_KERNEL=$nvme_kernel/vmlinuz

step "$WORK/nvme-root" "Packing the NVMe guest's files" \
	"$nvme_kernel $(fingerprint tools/lab/{nvme/init,job.sh})" pack_nvme_root
NVME_INITRD=$WORK/nvme-root/initrd
