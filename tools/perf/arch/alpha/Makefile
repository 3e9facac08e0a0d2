# SPDX-License-Identifier: GPL-2.0
# Without this, the perf of Linux 6.12 does not use libdw.
PERF_HAVE_DWARF_REGS := 1
