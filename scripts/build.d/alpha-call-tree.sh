# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# ALPHA_CALL_TREE: the folder of call-tree, a program for Alpha whose call chains are known.

need alpha-tools

make_call_tree() {
	local source=$ROOT/tools/testing/selftests/alpha/call-tree
	"${ALPHA_CROSS}gcc" -Wall -O2 -shared -fPIC "$source/library.c" -o libcall-tree.so
	# shellcheck disable=SC2016 # for the dynamic linker
	"${ALPHA_CROSS}gcc" -Wall -O2 "$source/tree.c" -L. -lcall-tree -Wl,-z,now,-rpath,'$ORIGIN' -o call-tree
}

ALPHA_CALL_TREE=$WORK/alpha-call-tree
step "$ALPHA_CALL_TREE" "Building the call tree for Alpha" \
	"$(fingerprint tools/testing/selftests/alpha/call-tree scripts/build.d/alpha-call-tree.sh)" make_call_tree
