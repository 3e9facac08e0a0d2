# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the build must know of Linux 7.3. scripts/lib/base.sh explains each variable.

BASE_SUITES=(trixie-backports)
BASE_TESTED=7.3.8
BASE_REPLACED=(tools/perf/arch/alpha/Build tools/perf/arch/powerpc/util/auxtrace.c)
BASE_PACKAGES=(perf perf-7.3)
# All that Debian's perf 7.3 has, and BPF skeletons.
BASE_PERF_OPTIONS=(NO_{LIBLLVM,JVMTI,RUST,BABELTRACE2}"=1" CORESIGHT=1)
BASE_CROSS_OPTIONS=(NO_{LIBDW,LIBBPF,LIBPFM4,CAPSTONE,SDT,LIBDEBUGINFOD}"=1" BUILD_BPF_SKEL=0 CORESIGHT=)
BASE_KERNEL_OPTIONS=(CONFIG_SYSCTL=y)
