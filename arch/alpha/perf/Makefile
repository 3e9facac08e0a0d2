# SPDX-License-Identifier: GPL-2.0

obj-y += callchain.o regs.o site.o
obj-y += $(addprefix unwind/, cold.o function.o prologue.o reach.o search.o skid.o step.o throw.o)
obj-$(CONFIG_ALPHA_PROFILEME) += event.o handler.o pmu.o sysfs.o
