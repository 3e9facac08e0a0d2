# SPDX-License-Identifier: GPL-2.0
# Builds the unit tests, helper programs and fuzz targets of our C++, under $(O).
# Run from the top of the tree that scripts/build.d/cxx-tree.sh makes; tools/lib/perfx/sources.mk says which file is what.
#
# A library LIB may have a tests/programs.mk that sets LIB_FLAGS and LIB_LIBS, and in LIB_USES
# names other libraries of perfx that it calls.

include tools/lib/perfx/sources.mk

# The folders of tests. The kernel's unwinder is C, which its tests include.
test_folders := $(wildcard tools/lib/perfx/*/tests) tools/ev67/tests tools/testing/alpha-unwind/host
-include $(addsuffix /programs.mk,$(test_folders))

sanitize := -fsanitize=address,undefined -fno-sanitize-recover=all
test_CXX := $(CXX) -Og -g1 -D_GLIBCXX_ASSERTIONS $(sanitize)
main_CXX := $(CXX) -O2 -g1
fuzz_CXX := clang++ -O1 -g $(sanitize) -fsanitize=fuzzer

# GoogleTest's and RapidCheck's headers are most of a test's compile time, so they are precompiled.
precompiled := $(O)/test/precompiled.hpp
$(precompiled).gch:
	@mkdir -p $(@D)
	printf '#include <%s>\n' gtest/gtest.h gmock/gmock.h rapidcheck.h fmt/format.h >$(precompiled)
	$(test_CXX) $(PERFX_CXXFLAGS) -O0 -x c++-header $(precompiled) -o $@

# $1: a folder of tests. Its library and its fakes; and for a library of perfx, those of base too.
own_sources = $(if $(filter %/tests,$1),$(call library_sources,$(1:/tests=))) \
	$(filter-out %_test.cpp %_main.cpp %_fuzz.cpp,$(wildcard $1/*.cpp))
support = $(sort $(call own_sources,$1) \
	$(foreach used,$($(notdir $(1:/tests=))_USES),$(call library_sources,tools/lib/perfx/$(used))) \
	$(if $(filter tools/lib/perfx/%,$1),$(call own_sources,tools/lib/perfx/base/tests)))

# $1: test, main or fuzz. $2: a folder of tests. $3: its library's folder. $4: its library's name.
define objects
$(O)/$1/$3/%.o: $3/%.cpp
	@mkdir -p $$(@D)
	$($1_CXX) $(PERFX_CXXFLAGS) $($4_FLAGS) -MMD -MP -MT $$@ -c $$< -o $$@
endef

define programs
$(O)/$1/$4/%: $(O)/$1/$2/%_$1.o $(patsubst %.cpp,$(O)/$1/%.o,$(call support,$2)) $2
	@mkdir -p $$(@D)
	$($1_CXX) $$(filter %.o,$$^) $($4_LIBS) -lfmt -pthread -o $$@
$1-$4: $(patsubst $2/%_$1.cpp,$(O)/$1/$4/%,$(wildcard $2/*_$1.cpp))
endef

define tests
$(O)/test/$2/%_test.o: $2/%_test.cpp $(precompiled).gch
	@mkdir -p $$(@D)
	$(test_CXX) $(PERFX_CXXFLAGS) -O0 $($4_FLAGS) -include $(precompiled) -MMD -MP -MT $$@ -c $$< -o $$@
$(O)/test/$4/unit: $(patsubst %.cpp,$(O)/test/%.o,$(wildcard $2/*_test.cpp) $(call support,$2)) $2
	@mkdir -p $$(@D)
	$(test_CXX) $$(filter %.o,$$^) $($4_LIBS) -lgmock -lgtest -lgtest_main -lrapidcheck -lfmt -pthread -o $$@
test-$4: $(O)/test/$4/unit
flags-$4:
	@echo $(PERFX_CXXFLAGS) $($4_FLAGS)
endef

# rules TEMPLATE,KINDS: the template for each of these kinds and each folder of tests.
rules = $(foreach kind,$2,$(foreach folder,$(test_folders),$(foreach library,$(patsubst %/,%,$(dir $(folder))), \
	$(eval $(call $1,$(kind),$(folder),$(library),$(notdir $(library)))))))
$(call rules,tests,test)
$(call rules,objects,test main fuzz)
$(call rules,programs,main fuzz)

# All libraries, for the perf of scripts/build.d/asan-perf.sh.
$(O)/test/libperfx.a: $(patsubst %.cpp,$(O)/test/%.o,$(call library_sources,tools/lib/perfx/*))
	$(RM) $@ && $(AR) rcs $@ $^

.SECONDARY:
.DELETE_ON_ERROR:
-include $(shell find $(O) -name '*.d')
