# SPDX-License-Identifier: GPL-2.0
# Builds $(O)/libperfx.a for perf. Called by tools/perf/Makefile.perfx.

include sources.mk

objects := $(patsubst %.cpp,$(O)/%.o,$(filter-out $(PERFX_OMIT),$(call library_sources,*)))
flags := $(PERFX_CXXFLAGS) -O2 -fPIC -fno-omit-frame-pointer $(PERFX_DEFINES) $(EXTRA_CXXFLAGS)
# To parse these for each file would take half of the build. Each file still includes what it uses:
# the unit tests are built without them.
precompiled := algorithm array chrono cmath functional map memory optional set span string \
	string_view unordered_map vector fmt/format.h

$(O)/libperfx.a: $(objects) $(O)/objects
	$(RM) $@ && $(AR) rcs $@ $(objects)

$(O)/%.o: %.cpp $(O)/common.h.gch
	@mkdir -p $(@D)
	$(CXX) $(flags) -include $(O)/common.h -MMD -MP -MT $@ -c $< -o $@

$(O)/common.h.gch: $(O)/flags $(O)/precompiled
	printf '#include <%s>\n' $(precompiled) >$(O)/common.h
	$(CXX) $(flags) -x c++-header $(O)/common.h -o $@

# These files change only when the variable of the same name does.
$(O)/flags $(O)/objects $(O)/precompiled: FORCE
	@mkdir -p $(@D)
	@echo '$($(@F))' | cmp -s - $@ || echo '$($(@F))' >$@

.PHONY: FORCE
.DELETE_ON_ERROR:
-include $(objects:.o=.d)
