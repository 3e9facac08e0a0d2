# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# ASAN_PERF: this machine's perf under AddressSanitizer, with only what reading a recording needs.
# Its C++ is the unit tests' objects, so that is compiled once for them and for every base.

need linux-tree programs
# shellcheck source=scripts/lib/perf.sh
. "$ROOT/scripts/lib/perf.sh"

make_asan_perf() {
	# The quickest to compile: no optimisation, and a call for each check.
	local flags="-O0 -g1 -U_FORTIFY_SOURCE -fsanitize=address -fno-sanitize-address-use-after-scope"
	flags+=" --param=asan-instrumentation-with-call-threshold=0"
	# This macro would give perf other structures than it ships with, to check reference counts.
	flags+=" -U__SANITIZE_ADDRESS__"
	local stubs=$WORK/asan-stubs
	mkdir -p "$stubs"
	# Our archive is ready, so the makefile that would build it does nothing.
	echo 'all: ;' >"$stubs/Makefile"
	# perf test and perf bench, a quarter of the C files, are left out. Only this function is called without them.
	echo '__attribute__((weak)) void test_attr__init(void); void test_attr__init(void) {}' >"$stubs/tests.c"
	# CFLAGS_NAME comes after perf's own flags.
	make_perf "$LINUX_TREE" LIBPERFX_SOURCE="$stubs" LIBPERFX_OUTPUT="$PROGRAMS/test" \
		CFLAGS_{perf,perf-util,perf-ui,pmu-events,libapi,libperf,libsubcmd,libsymbol}"=$flags" \
		LIBPERF_TEST= LIBPERF_BENCH= BUILD_BPF_SKEL=0 CORESIGHT= \
		EXTRA_PERFLIBS="$stubs/tests.c -no-pie -fsanitize=address,undefined -Wl,--unresolved-symbols=ignore-in-object-files" \
		NO_{JEVENTS,LIBPYTHON,SLANG,LIBBPF,LIBPFM4,CAPSTONE,SDT,LIBDEBUGINFOD,PERF_READ_VDSO32,PERF_READ_VDSOX32}=1
}

step "$PROGRAMS" "Building our C++ with sanitizers" "$EPOCHREALTIME" make_programs "$PROGRAMS/test/libperfx.a"
step "$WORK/asan-perf" "Building perf with AddressSanitizer" \
	"$(perf_sources_key) $(fingerprint scripts/programs.mk scripts/build.d/asan-perf.sh)" make_asan_perf
ASAN_PERF=$WORK/asan-perf/perf
