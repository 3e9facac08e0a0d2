# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# ALPHA_LIBRARIES: S-Lang, libdw, libtraceevent and zstd for Alpha. They are archives, so that the
# perf which has them runs on any distribution. The lab does without them.

need alpha-sysroot

LIBRARY_CFLAGS='-O2 -fPIC'

make_slang() {
	unpack_source trixie source slang2
	cd source || exit
	./configure --host="${ALPHA_CROSS%-}" --without-{pcre,png,z,onig,x} CFLAGS="$LIBRARY_CFLAGS"
	# Its makefile is not safe for -j.
	make -C src static
	cp src/objs/libslang.a ../lib
	cp src/slang.h ../include
}

# The same release as the sysroot's libelf.
make_libdw() {
	local part
	unpack_source bookworm source elfutils
	cd source || exit
	./configure --host="${ALPHA_CROSS%-}" --disable-{debuginfod,libdebuginfod,nls,demangler} \
		--without-{bzlib,lzma,zstd} CFLAGS="$LIBRARY_CFLAGS -Wno-error" \
		CPPFLAGS="-I$ALPHA_SYSROOT/include" LDFLAGS="-L$ALPHA_SYSROOT/lib"
	for part in lib/libeu libcpu/libcpu backends/libebl_backends libebl/libebl libdwelf/libdwelf \
		libdwfl/libdwfl libdw/libdw; do
		make -C "${part%/*}" -j"$JOBS" "${part#*/}.a"
	done
	cp libdw/libdw.a ../lib/libdw-alone.a
	cp lib/libeu.a ../lib
	# perf asks for -ldw alone. The linker takes this for a script.
	echo 'GROUP(-ldw-alone -leu -lelf)' >../lib/libdw.a
	install -D -m 644 -t ../include/elfutils version.h libdw/{libdw,known-dwarf}.h libdwfl/libdwfl.h libdwelf/libdwelf.h
	cp libdw/dwarf.h ../include
}

make_libtraceevent() {
	local version
	unpack_source trixie source libtraceevent
	version=$(dpkg-parsechangelog -l source/debian/changelog -S Version | sed 's/.*://; s/-.*//')
	make -C source -j"$JOBS" CROSS_COMPILE="$ALPHA_CROSS" EXTRA_CFLAGS="$LIBRARY_CFLAGS" libtraceevent.a
	cp source/lib/libtraceevent.a lib
	install -D -m 644 -t include/traceevent source/include/traceevent/*.h
	printf '%s\n' 'Name: libtraceevent' 'Description: Parses trace events' "Version: $version" \
		"Cflags: -I$PWD/include/traceevent" 'Libs: -ltraceevent' >lib/pkgconfig/libtraceevent.pc
}

make_zstd() {
	unpack_source bookworm source libzstd
	make -C source/lib -j"$JOBS" CC="${ALPHA_CROSS}gcc" AR="${ALPHA_CROSS}ar" CFLAGS="$LIBRARY_CFLAGS" \
		ZSTD_LEGACY_SUPPORT=0 ZSTD_LIB_DICTBUILDER=0 libzstd.a
	cp source/lib/libzstd.a lib
	cp source/lib/zstd{,_errors}.h include
}

# An interrupted build goes on with the library that it was at.
make_alpha_libraries() {
	local library
	mkdir -p include lib/pkgconfig
	for library in slang libdw libtraceevent zstd; do
		[[ -f lib/$library.done ]] || ("make_$library")
		touch "lib/$library.done"
	done
	rm -rf source .apt
}

ALPHA_LIBRARIES=$CACHE/alpha-libraries-$(fingerprint scripts/build.d/alpha-libraries.sh)
step "$ALPHA_LIBRARIES" "Building the libraries of a full perf for Alpha" built make_alpha_libraries
