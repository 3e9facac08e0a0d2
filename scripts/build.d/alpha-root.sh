# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# ALPHA_ROOT: the Alpha guest's files, also linked as build/alpha-root. ALPHA_INITRD: their archive.

make_root() {
	local library
	rm -rf root
	cp -a "$ALPHA_SYSROOT/root" root
	mkdir -p root/{dev,etc,lib,proc,sys,usr/bin}
	mkdir -m 1777 root/tmp
	for library in ld-linux.so.2 libc.so.6.1 libm.so.6.1 libgcc_s.so.1 libstdc++.so.6; do
		cp -L "$("${ALPHA_CROSS}gcc" -print-file-name="$library")" root/lib
	done
	"${ALPHA_CROSS}strip" --strip-debug -o root/usr/bin/perf "$ALPHA_PERF"
	"${ALPHA_CROSS}gcc" -O2 -Wall -o root/usr/bin/seed-random "$ROOT/tools/lab/alpha/seed-random.c"
	cp -a "${ALPHA_PERF%/*}/files/share" root/usr
	cp "$ROOT/tools/lab/alpha/init" root
	cp "$ROOT/tools/lab/job.sh" root/lib
	echo 'root:x:0:0::/tmp:/bin/sh' >root/etc/passwd
	echo 'root:x:0:' >root/etc/group
	chmod -R a+rX root
	(cd root && find . | sort | cpio --quiet -o -H newc -R 0:0) >initrd.new
	mv initrd.new initrd
	# This is where "perf --symfs build/alpha-root" looks for the kernel.
	ln -s "$WORK/alpha-kernel/vmlinux" root/vmlinux
}

need alpha-perf
step "$WORK/alpha-root" "Packing the Alpha guest's files" \
	"$(key_of "$WORK/alpha-perf") $(fingerprint scripts/build.d/alpha-root.sh tools/lab/{alpha/{init,seed-random.c},job.sh})" \
	make_root
ALPHA_ROOT=$WORK/alpha-root/root
ALPHA_INITRD=$WORK/alpha-root/initrd
mkdir -p "$ROOT/build"
[[ $ROOT/build/alpha-root -ef $ALPHA_ROOT ]] || ln -sfn "$ALPHA_ROOT" "$ROOT/build/alpha-root"
