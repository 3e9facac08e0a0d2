# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the build must know of Linux 6.12. scripts/lib/base.sh explains each variable.

# Every release of Debian gets the same tree if it can: not each 6.12.y builds for Alpha.
BASE_SUITES=(bookworm-security trixie)
BASE_TESTED=6.12.122
BASE_REPLACED=(tools/perf/arch/alpha/Build)
BASE_PACKAGES=(perf)
# Features that need large optional toolchains are off.
BASE_PERF_OPTIONS=(NO_{LIBBPF,LIBLLVM,JVMTI,LIBPERL,LIBUNWIND,LIBCRYPTO,LIBBABELTRACE,LIBPFM4,CAPSTONE,SDT,LIBDEBUGINFOD}"=1"
	BUILD_BPF_SKEL=0)
BASE_CROSS_OPTIONS=(NO_{DWARF,LIBCAP,LIBAUDIT}"=1")
BASE_KERNEL_OPTIONS=(CONFIG_PROC_SYSCTL=y)
