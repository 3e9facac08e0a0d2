# SPDX-License-Identifier: GPL-2.0

obj-y += regs.o site.o
obj-$(CONFIG_ALPHA_PROFILEME) += counters.o event.o interrupt.o period.o pmu.o profileme.o sysfs.o
