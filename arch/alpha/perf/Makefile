# SPDX-License-Identifier: GPL-2.0

obj-y += site.o
obj-$(CONFIG_ALPHA_PERF_UNWIND) += callchain.o regs.o \
	$(addprefix unwind/, cold.o function.o prologue.o reach.o search.o skid.o step.o throw.o)
obj-$(CONFIG_ALPHA_PROFILEME) += event.o handler.o pmu.o sysfs.o \
	$(if $(CONFIG_ALPHA_PERF_UNWIND),address.o)
