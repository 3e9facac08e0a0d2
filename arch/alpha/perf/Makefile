# SPDX-License-Identifier: GPL-2.0

obj-y += callchain.o regs.o site.o
obj-y += unwind/prologue.o unwind/reach.o unwind/search.o unwind/step.o
obj-$(CONFIG_ALPHA_PROFILEME) += event.o handler.o pmu.o sysfs.o
