# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# ALPHA_SYSROOT: zlib, libelf, {fmt} and busybox for Alpha, which Debian no longer builds.

make_zlib() (
	unpack_source bookworm zlib zlib
	cd zlib || exit
	CHOST=${ALPHA_CROSS%-} CFLAGS='-O2 -fPIC' ./configure --static --prefix="$ALPHA_SYSROOT"
	make -j"$JOBS" install
)

# Only the archive: linking libelf.so crashes Alpha's ld.
make_libelf() (
	unpack_source bookworm elfutils elfutils
	cd elfutils || exit
	./configure --host="${ALPHA_CROSS%-}" --disable-{debuginfod,libdebuginfod,nls,demangler} \
		--without-{bzlib,lzma,zstd} CFLAGS='-O2 -fPIC -Wno-error' \
		CPPFLAGS="-I$ALPHA_SYSROOT/include" LDFLAGS="-L$ALPHA_SYSROOT/lib"
	make -C lib -j"$JOBS" libeu.a
	make -C libelf -j"$JOBS" libelf.a
	cp libelf/libelf.a "$ALPHA_SYSROOT/lib"
	cp libelf/{libelf,gelf}.h "$ALPHA_SYSROOT/include"
	# perf asks for -lelf alone, so the archive brings what it depends on.
	printf '%s\n' "open $ALPHA_SYSROOT/lib/libelf.a" "addlib $ALPHA_SYSROOT/lib/libz.a" save end |
		"${ALPHA_CROSS}ar" -M
)

make_fmt() {
	unpack_source bookworm fmt fmtlib
	"${ALPHA_CROSS}g++" -std=c++20 -O2 -fPIC -Ifmt/include -c fmt/src/format.cc -o fmt/format.o
	"${ALPHA_CROSS}ar" rcs lib/libfmt.a fmt/format.o
	cp -r fmt/include/fmt include
}

make_busybox() (
	unpack_source bookworm busybox busybox
	cd busybox || exit
	tr ' ' '\n' <"$ROOT/tools/lab/alpha/busybox.options" | sed -n 's/^[A-Z0-9_]\+$/CONFIG_&=y/p' >options
	make allnoconfig
	sed 's/^\(.*\)=y$/s|^# \1 is not set|&|/' options | sed -i -f - .config
	make oldconfig < <(yes '')
	# With symbols and source lines: it is what the demo profiles.
	make -j"$JOBS" CROSS_COMPILE="$ALPHA_CROSS" SKIP_STRIP=y EXTRA_CFLAGS='-O2 -g1' \
		CONFIG_PREFIX="$ALPHA_SYSROOT/root" install
)

make_sysroot() {
	start_afresh
	make_zlib
	make_libelf
	make_fmt
	make_busybox
	rm -rf zlib elfutils fmt .apt
}

need alpha-tools
have_apt || [[ -n ${ALPHA_SYSROOT:-} ]] ||
	die "without apt, set ALPHA_SYSROOT to a folder with libelf for Alpha in include/ and lib/, and busybox in root/"
if [[ -z ${ALPHA_SYSROOT:-} ]]; then
	ALPHA_SYSROOT=$CACHE/alpha-sysroot-$(fingerprint scripts/build.d/alpha-sysroot.sh tools/lab/alpha/busybox.options)
	step "$ALPHA_SYSROOT" "Building zlib, libelf, {fmt} and busybox for Alpha" built make_sysroot
fi
