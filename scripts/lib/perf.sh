# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Building perf, ours or stock, for any architecture.

# Features that need large optional toolchains are off, so that a build does not depend on what
# happens to be installed.
PERF_OPTIONS=(WERROR=0 NO_LIBBPF=1 BUILD_BPF_SKEL=0 NO_LIBLLVM=1 NO_JVMTI=1 NO_LIBPERL=1
	NO_LIBUNWIND=1 NO_LIBCRYPTO=1 NO_LIBBABELTRACE=1 NO_LIBPFM4=1 NO_CAPSTONE=1 NO_SDT=1
	NO_LIBDEBUGINFOD=1 NO_SHELLCHECK=1)
# The distribution's Python, not a private one that comes first on PATH.
[[ ! -x /usr/bin/python3-config ]] || PERF_OPTIONS+=(PYTHON=/usr/bin/python3)

# perf_sources_key: changes when a file that goes into our perf does.
perf_sources_key() {
	echo "$LINUX_UPSTREAM_KEY $(fingerprint include tools/perf tools/lib scripts/patches/linux scripts/lib/perf.sh)"
}

# make_perf TREE [OPTION...]: builds ./perf from TREE. For use in a step.
make_perf() {
	local tree=$1
	shift
	afresh_if_changed "$LINUX_UPSTREAM_KEY ${PERF_OPTIONS[*]} $*"
	# perf's own switches come from the arguments alone.
	# shellcheck disable=SC2046
	unset $(compgen -e NO_ | grep -vx NO_PROXY) DEBUG
	PYTHONDONTWRITEBYTECODE=1 make -C "$tree/tools/perf" -f Makefile.perf -j"$JOBS" O="$PWD" \
		"${PERF_OPTIONS[@]}" "$@" "$PWD/perf"
}
