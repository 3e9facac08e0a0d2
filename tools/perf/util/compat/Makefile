# SPDX-License-Identifier: GPL-2.0
# Chooses the folder that base.h includes. Included by Makefile.perfx.

PERF_BASE := $(shell sed -n 's/^\(VERSION\|PATCHLEVEL\) = //p' $(srctree)/Makefile | paste -sd.)
CFLAGS += -DPERF_BASE=$(PERF_BASE)
# The earlier releases of 6.12.y lack this file.
CFLAGS += $(if $(wildcard $(srctree)/tools/perf/util/sample.c),,-DSAMPLES_OWN_NO_MEMORY)
