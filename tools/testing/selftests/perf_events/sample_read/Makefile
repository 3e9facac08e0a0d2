# SPDX-License-Identifier: GPL-2.0
CFLAGS += -Wall -O2 $(KHDR_INCLUDES)
LDLIBS += -lpthread

TEST_GEN_PROGS := inherit_sample_read inherit_stat
TEST_GEN_PROGS_EXTENDED := workload
LOCAL_HDRS := recording.h

top_srcdir := ../../../../..
include ../../lib.mk
