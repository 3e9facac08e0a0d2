# SPDX-License-Identifier: GPL-2.0
nvme_FLAGS := -DHAVE_LIBNVME_SUPPORT
# The library suggests event names with perf's levenshtein().
nvme_LIBS := -ldl -x c tools/perf/util/levenshtein.c -x none

# Fake drives for an unchanged perf and the real libnvme.
nvme_preload := $(addprefix tools/lib/perfx/nvme/tests/,preload/fake_kernel.cpp preload/sysfs.cpp preload/timeouts.cpp \
	fake_drive.cpp fake_sysfs.cpp)
main-nvme: $(O)/main/nvme/fake-kernel.so
$(O)/main/nvme/fake-kernel.so: $(nvme_preload) $(addprefix tools/lib/perfx/nvme/,drive/host.hpp tests/fake_drive.hpp \
	tests/preload/sysfs.hpp)
	@mkdir -p $(@D)
	$(main_CXX) $(PERFX_CXXFLAGS) -U_FORTIFY_SOURCE -shared -fPIC $(nvme_preload) -lfmt -pthread -o $@
