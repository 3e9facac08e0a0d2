# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# What the build says when it cannot go on, on a copy of the scripts with a cache of its own.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"

install_packages perf
make_scratch
mkdir "$SCRATCH"/{checkout,bin}
cp -r "$ROOT"/{Makefile,scripts} "$SCRATCH/checkout"
cd "$SCRATCH/checkout" || exit
export PERFX_CACHE=$SCRATCH/cache
unset LINUX_SRC

# in_script CODE: runs it as one of our scripts would.
in_script() { bash -c ". scripts/lib/common.sh; $1"; }

# stops_with REGEX COMMAND...: it fails with one message of ours, which is its last line.
stops_with() {
	local output
	! output=$("${@:2}" 2>&1) || fail "it succeeded: $output"
	expect_equal "$(grep -c '^perf-extras: ' <<<"$output")" 1
	expect_match "$(grep -v '^make' <<<"$output" | tail -n 1)" "^perf-extras: .*$1"
}

another_linux() {
	mkdir -p ../linux/tools/perf
	touch ../linux/tools/perf/Makefile.perf
	printf 'VERSION = 6\nPATCHLEVEL = 1\nSUBLEVEL = 5\n' >../linux/Makefile
	stops_with 'is Linux 6.1.5; 6.12 is needed' make LINUX_SRC=../linux
}

missing_tool() {
	mkdir ../few
	ln -s /usr/bin/* ../few
	rm -f ../few/{flex,apt-get}
	PATH=$SCRATCH/few stops_with 'install these programs first: flex$' make LINUX_SRC=
}

failed_download() {
	printf '#!/bin/sh\n[ "$1" != indextargets ] || exec /usr/bin/apt-get "$@"\necho "E: Failed to fetch"; exit 100\n' >../bin/apt-get
	chmod +x ../bin/apt-get
	PATH=$SCRATCH/bin:$PATH stops_with 'Downloading Linux 6.12.*(cannot download|no mirror)' make LINUX_SRC=
}

interrupted_step_resumes() {
	local step='step "$CACHE/resumed" Counting key bash -c'
	! in_script "$step 'echo 1 >>runs; kill -KILL \$\$'" || fail "the killed step succeeded"
	in_script "$step 'echo 2 >>runs'"
	in_script "$step 'echo 3 >>runs'"
	expect_equal "$(xargs <"$PERFX_CACHE/resumed/runs")" "1 2"
}

cache_is_removed() {
	in_script 'step "$CACHE/shared" Shared key touch file; step "$WORK/own" Own key touch file'
	echo mine >"$PERFX_CACHE/not-ours"
	make clean-cache
	expect_equal "$(ls "$PERFX_CACHE")" not-ours
}

check "LINUX_SRC is no folder" stops_with 'LINUX_SRC=/no/such is not a folder' make LINUX_SRC=/no/such
check "LINUX_SRC is not Linux" stops_with 'is not a Linux source tree' make LINUX_SRC=scripts
check "LINUX_SRC is another version" another_linux
check "a cache that kbuild cannot use" stops_with 'cannot build in .*set PERFX_CACHE' make PERFX_CACHE="$SCRATCH/a b"
check "a missing tool" missing_tool
if have_apt; then check "a failed download" failed_download; else skip "a failed download" "needs apt"; fi
check "a full disk" stops_with 'disk .* is full' in_script 'step "$CACHE/full" Writing key cp "$ROOT/Makefile" /dev/full'
check "an interrupted step runs again, in its folder, once" interrupted_step_resumes
check "make clean-cache removes what is ours" cache_is_removed
