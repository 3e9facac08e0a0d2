# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# build_alpha_program lua|sqlite3|lz4|xz: builds that program for Alpha from Debian's source, and sets
# ALPHA_PROGRAM to the executable. A compressor has a text to work on beside it, as NAME.txt.

need alpha-tools

# The model's truth is summed over all processes by address, so these programs are linked away from
# 0x120000000, where perf and busybox are.
PROGRAM_LDFLAGS=-Wl,-Ttext-segment=0x140000000

# Debian 13's compiler uses the byte instructions by default, and Debian 12's does not. The tutorial needs a Lua without.
compile_program() { "${ALPHA_CROSS}gcc" -O2 -g -mcpu=ev4 "$PROGRAM_LDFLAGS" "$@"; }

make_lua() {
	unpack_source bookworm source lua5.4
	rm source/src/luac.c
	echo '#define DEB_HOST_MULTIARCH "alpha-linux-gnu"' >source/src/lua5.4-deb-multiarch.h
	compile_program -DLUA_USE_POSIX source/src/*.c -lm -o lua
}

make_sqlite3() {
	unpack_source bookworm source sqlite3
	(cd source && ./configure --disable-tcl --disable-readline && make sqlite3.c shell.c)
	compile_program -DSQLITE_OMIT_LOAD_EXTENSION source/{sqlite3,shell}.c -lm -o sqlite3
}

make_lz4() {
	unpack_source bookworm source lz4
	compile_program -Isource/lib -DXXH_NAMESPACE=LZ4_ source/{lib,programs}/*.c -o lz4
	cat source/{lib,programs,tests}/*.[ch] >lz4.txt
}

make_xz() {
	unpack_source bookworm source xz-utils
	(cd source && ./configure --host="${ALPHA_CROSS%-}" --disable-{shared,nls,threads,sandbox} CFLAGS='-O2 -g')
	make -C source/src/liblzma -j"$JOBS"
	make -C source/src/xz LDFLAGS="$PROGRAM_LDFLAGS"
	cp source/src/xz/xz .
	cat source/src/xz/*.[ch] >xz.txt
}

make_alpha_program() {
	start_afresh
	"make_$1"
	rm -rf .apt
}

build_alpha_program() {
	local folder
	folder=$CACHE/alpha-$1-$(fingerprint scripts/build.d/alpha-program.sh)
	[[ $1 != sqlite3 ]] || install_packages sqlite
	step "$folder" "Building Debian's $1 for Alpha" built make_alpha_program "$1"
	ALPHA_PROGRAM=$folder/$1
}
