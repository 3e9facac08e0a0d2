# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Building perf, ours or stock, for any architecture.

PERF_OPTIONS=(WERROR=0 NO_SHELLCHECK=1 prefix=/usr "${BASE_PERF_OPTIONS[@]}")
# A perf for another machine does without the libraries that only this one has.
PERF_CROSS_OPTIONS=(PKG_CONFIG=false NO_{LIBNVME,LIBPYTHON,JEVENTS,LIBTRACEEVENT,SLANG,LIBNUMA,LZMA,LIBZSTD}"=1"
	"${BASE_CROSS_OPTIONS[@]}")
# The distribution's Python, not a private one that comes first on PATH.
[[ ! -x /usr/bin/python3-config ]] || PERF_OPTIONS+=(PYTHON=/usr/bin/python3)

# perf_sources_key: changes when a file that goes into our perf does.
perf_sources_key() {
	echo "$LINUX_UPSTREAM_KEY $(fingerprint include tools/perf tools/lib scripts/patches/linux/{common,"$LINUX"} scripts/lib/perf.sh)"
}

# make_perf TREE [OPTION...]: builds ./perf from TREE, and ./files, which belong beside it.
# For use in a step.
make_perf() {
	local tree=$1
	shift
	afresh_if_changed "$LINUX_UPSTREAM_KEY ${PERF_OPTIONS[*]} $*"
	# perf's own switches come from the arguments alone.
	# shellcheck disable=SC2046
	unset $(compgen -e NO_ | grep -vx NO_PROXY) DEBUG
	PYTHONDONTWRITEBYTECODE=1 make -C "$tree/tools/perf" -f Makefile.perf -j"$JOBS" O="$PWD" \
		"${PERF_OPTIONS[@]}" "$@" "$PWD/perf"
	gather_perf_files "$tree/tools/perf"
}

# make_our_perf [OPTION...]: the same from our tree. The bases share the objects of our C++.
make_our_perf() {
	local objects=$SHARED_WORK/libperfx-${PWD##*/} lock
	exec {lock}>"$objects.lock"
	flock "$lock"
	make_perf "$LINUX_TREE" LIBPERFX_SOURCE="$CXX_TREE/tools/lib/perfx" LIBPERFX_OUTPUT="$objects" "$@"
}

# cross_fmt_flags: lets a cross compiler use the headers of this machine's {fmt} alone, and see nothing
# else of /usr/include.
cross_fmt_flags() {
	mkdir -p "$SHARED_WORK/cross-include"
	ln -sfn "$(pkg-config --variable=includedir fmt)/fmt" "$SHARED_WORK/cross-include/fmt"
	echo "-DFMT_HEADER_ONLY -I$SHARED_WORK/cross-include"
}

gather_perf_files() {
	local helpers=files/libexec/perf-core
	rm -rf files
	install -D "$1/perf-archive.sh" $helpers/perf-archive
	install "$1/perf-iostat.sh" $helpers/perf-iostat
	install -D -m 644 -t $helpers/scripts/python "$1"/scripts/python/*.py
	install -D -t $helpers/scripts/python/bin "$1"/scripts/python/bin/*
	install -D -m 644 -t $helpers/scripts/python/Perf-Trace-Util/lib/Perf/Trace \
		"$1"/scripts/python/Perf-Trace-Util/lib/Perf/Trace/*.py
	install -D -m 644 -t files/share/doc/perf-tip "$1/Documentation/tips.txt"
	install -D -m 644 -t files/share/perf-core/strace/groups "$1"/trace/strace/groups/*
	install -D -m 644 -t files/include/perf "$1/include/perf/perf_dlfilter.h"
}

# copy_perf OBJECTS FOLDER: makes FOLDER hold that perf with its files.
copy_perf() {
	mkdir -p "$2"
	cp -a "$1/perf" "$1"/files/* "$2"
	# The helpers call "perf", with their own folder first on PATH.
	ln -sf ../../perf "$2/libexec/perf-core"
}
