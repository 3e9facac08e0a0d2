# SPDX-License-Identifier: GPL-2.0
# How our C++ is compiled, and what a file's name makes it:
#   DIR/*.cpp            the library
#   DIR/testing/*.cpp    fakes and encoders, for the three kinds below only
#   DIR/*_test.cpp       unit tests
#   DIR/*_main.cpp       a program for tests or benchmarks
#   DIR/*_fuzz.cpp       a libFuzzer target

perfx_top := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))../../..)

PERFX_CXXFLAGS := -std=c++20 -Wall -Wextra -Wshadow -DFMT_HEADER_ONLY \
	-iquote $(perfx_top)/tools/lib -iquote $(perfx_top)/tools -idirafter $(perfx_top)/include

library_sources = $(filter-out %_test.cpp %_main.cpp %_fuzz.cpp,$(wildcard $(addsuffix /*.cpp,$1)))
