# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# ALPHA_SELFTESTS: the folder of the kselftests for Alpha, ready to be run there.

need alpha-tools linux-tree

make_alpha_selftests() {
	local source=$LINUX_TREE/tools/testing/selftests/alpha
	make -C "$source" -j"$JOBS" OUTPUT="$PWD" ARCH=alpha CROSS_COMPILE="$ALPHA_CROSS"
	cp "$source"/{compare.sh,figures.txt} .
}

ALPHA_SELFTESTS=$WORK/alpha-selftests
step "$ALPHA_SELFTESTS" "Building the kselftests for Alpha" \
	"$LINUX_UPSTREAM_KEY $(fingerprint arch include tools/testing/selftests/alpha scripts/build.d/alpha-selftests.sh)" \
	make_alpha_selftests
