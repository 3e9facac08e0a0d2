# SPDX-License-Identifier: GPL-2.0
# Unit tests, helper programs and fuzz targets of the C++ libraries, built under $(O).
# Run from the top of the assembled tree; tools/lib/perfx/sources.mk says which file is what.
#
# A library LIB may have a programs.mk that sets LIB_USES (other libraries' folders), LIB_FLAGS
# and LIB_LIBS.

include tools/lib/perfx/sources.mk

libraries := $(patsubst %/,%,$(sort $(dir $(wildcard tools/lib/perfx/*/*.cpp tools/ev67/*.cpp))))
-include $(addsuffix /programs.mk,$(libraries))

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

# $1: test, main or fuzz. $2: a library's folder.
support = $(patsubst %.cpp,$(O)/$1/%.o,$(call library_sources,$2 $2/testing $($(notdir $2)_USES)))

define objects
$(O)/$1/$2/%.o: $2/%.cpp
	@mkdir -p $$(@D)
	$($1_CXX) $(PERFX_CXXFLAGS) $($(notdir $2)_FLAGS) -MMD -MP -MT $$@ -c $$< -o $$@
endef

define programs
$(O)/$1/$(notdir $2)/%: $(O)/$1/$2/%_$1.o $(call support,$1,$2) $2
	@mkdir -p $$(@D)
	$($1_CXX) $$(filter %.o,$$^) $($(notdir $2)_LIBS) -pthread -o $$@
$1-$(notdir $2): $(patsubst $2/%_$1.cpp,$(O)/$1/$(notdir $2)/%,$(wildcard $2/*_$1.cpp))
endef

define tests
$(O)/test/$1/%_test.o: $1/%_test.cpp $(precompiled).gch
	@mkdir -p $$(@D)
	$(test_CXX) $(PERFX_CXXFLAGS) -O0 $($(notdir $1)_FLAGS) -include $(precompiled) -MMD -MP -MT $$@ -c $$< -o $$@
$(O)/test/$(notdir $1)/unit: $(patsubst %.cpp,$(O)/test/%.o,$(wildcard $1/*_test.cpp)) $(call support,test,$1) $1
	@mkdir -p $$(@D)
	$(test_CXX) $$(filter %.o,$$^) $($(notdir $1)_LIBS) -lgmock -lgtest -lgtest_main -lrapidcheck -pthread -o $$@
test-$(notdir $1): $(O)/test/$(notdir $1)/unit
flags-$(notdir $1):
	@echo $(PERFX_CXXFLAGS) $($(notdir $1)_FLAGS)
endef

$(foreach library,$(libraries),$(eval $(call tests,$(library))) \
	$(foreach kind,test main fuzz,$(eval $(call objects,$(kind),$(library)))) \
	$(foreach kind,main fuzz,$(eval $(call programs,$(kind),$(library)))))

.SECONDARY:
.DELETE_ON_ERROR:
-include $(shell find $(O) -name '*.d')
