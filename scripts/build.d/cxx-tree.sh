# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# CXX_TREE: our C++ and what it includes. It is the same on every base, and so is compiled once.

assemble_cxx() {
	rm -rf ours
	mkdir -p ours/tools/perf/util
	cp "$LINUX_UPSTREAM"/tools/perf/util/levenshtein.[ch] ours/tools/perf/util
	copy_overlay ours "${cxx_overlay[@]}"
	lay_ours /nonexistent tree
}

need linux-source
CXX_TREE=$SHARED_WORK/cxx/tree
cxx_overlay=(arch/alpha/perf/unwind include tools/{ev67,lib,testing/alpha-unwind/host})
step "$SHARED_WORK/cxx" "Gathering our C++" "$(fingerprint "${cxx_overlay[@]}")" assemble_cxx
