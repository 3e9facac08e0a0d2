# SPDX-License-Identifier: GPL-2.0
# How our C++ is compiled, and what a file's place and name make it:
#   LIBRARY/*.cpp, LIBRARY/JOB/*.cpp   the library
#   LIBRARY/tests/*_test.cpp           unit tests
#   LIBRARY/tests/*_main.cpp           a program for tests or benchmarks
#   LIBRARY/tests/*_fuzz.cpp           a libFuzzer target
#   LIBRARY/tests/*.cpp                fakes and encoders, linked into those three kinds only

perfx_top := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))../../..)

PERFX_CXXFLAGS := -std=c++20 -Wall -Wextra -Wshadow \
	-iquote $(perfx_top)/tools/lib -iquote $(perfx_top)/tools -idirafter $(perfx_top)/include

library_sources = $(filter-out $(wildcard $1/tests/*.cpp),$(wildcard $1/*.cpp $1/*/*.cpp))
