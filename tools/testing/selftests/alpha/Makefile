# SPDX-License-Identifier: GPL-2.0
# Each .c file here is a test program; all are linked with lib/.

TEST_GEN_PROGS := $(basename $(wildcard *.c))
TEST_FILES := compare.sh figures.txt settings
LOCAL_HDRS := $(wildcard lib/*.h lib/*.inc)
EXTRA_CLEAN = $(OUTPUT)/lib.a $(OUTPUT)/lib-*.o

CFLAGS += -Wall -O2 -g1 -mcpu=ev6 -pthread $(KHDR_INCLUDES)
# So that "make headers" is not needed for the few that the system lacks.
CFLAGS += -idirafter $(top_srcdir)/arch/alpha/include/uapi -idirafter $(top_srcdir)/include/uapi

include ../lib.mk

$(TEST_GEN_PROGS): $(OUTPUT)/lib.a

$(OUTPUT)/lib.a: $(patsubst lib/%,$(OUTPUT)/lib-%.o,$(wildcard lib/*.[cS]))
	$(RM) $@ && $(CROSS_COMPILE)ar rcs $@ $^

$(OUTPUT)/lib-%.o: lib/% $(LOCAL_HDRS)
	$(CC) $(CFLAGS) -c $< -o $@
