# SPDX-License-Identifier: GPL-2.0
# Builds $(O)/libperfx.a for perf. Called by tools/perf/Makefile.perfx.

include sources.mk

objects := $(patsubst %.cpp,$(O)/%.o,$(filter-out $(PERFX_OMIT),$(call library_sources,*)))
flags := $(PERFX_CXXFLAGS) -O2 -fPIC -fno-omit-frame-pointer $(PERFX_DEFINES) $(EXTRA_CXXFLAGS)

$(O)/libperfx.a: $(objects) $(O)/objects
	$(RM) $@ && $(AR) rcs $@ $(objects)

$(O)/%.o: %.cpp $(O)/flags
	@mkdir -p $(@D)
	$(CXX) $(flags) -MMD -MP -MT $@ -c $< -o $@

# These two files change only when the variable of the same name does.
$(O)/flags $(O)/objects: FORCE
	@mkdir -p $(@D)
	@echo '$($(@F))' | cmp -s - $@ || echo '$($(@F))' >$@

.PHONY: FORCE
.DELETE_ON_ERROR:
-include $(objects:.o=.d)
