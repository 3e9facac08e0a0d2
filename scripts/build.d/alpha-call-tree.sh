# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# ALPHA_CALL_TREE: a folder of programs for Alpha whose call chains are hard to find. They are
# call-tree, denormals, hostile-code, and switch-loop-BUILD and throwing-thread-BUILD for each BUILD
# of CHAIN_BUILDS.

need alpha-tools
declare -gA CHAIN_BUILDS=([O2]=-O2 [Os]=-Os [pic]='-O2 -fPIC' [partitioned]='-O2 -freorder-blocks-and-partition')

make_call_tree() {
	local cases=$ROOT/tools/testing/alpha-unwind/data
	local build flags
	start_afresh
	"${ALPHA_CROSS}gcc" -Wall -O2 -shared -fPIC "$cases/call-tree/library.c" -o libcall-tree.so
	# shellcheck disable=SC2016 # for the dynamic linker
	"${ALPHA_CROSS}gcc" -Wall -O2 "$cases/call-tree/tree.c" -L. -lcall-tree -Wl,-z,now,-rpath,'$ORIGIN' -o call-tree
	"${ALPHA_CROSS}gcc" -Wall -O2 -mieee "$cases/denormals.c" -o denormals
	"${ALPHA_CROSS}gcc" -Wall -O2 "$cases/hostile-code.c" -o hostile-code
	for build in "${!CHAIN_BUILDS[@]}"; do
		read -ra flags <<<"${CHAIN_BUILDS[$build]}"
		"${ALPHA_CROSS}gcc" -Wall "${flags[@]}" "$cases/switch-loop.c" -o "switch-loop-$build"
		"${ALPHA_CROSS}g++" -Wall "${flags[@]}" -pthread "$cases/throwing-thread.cc" -o "throwing-thread-$build"
	done
}

ALPHA_CALL_TREE=$SHARED_WORK/alpha-call-tree
step "$ALPHA_CALL_TREE" "Building the call tree for Alpha" \
	"$(fingerprint tools/testing/alpha-unwind/data scripts/build.d/alpha-call-tree.sh)" \
	make_call_tree
