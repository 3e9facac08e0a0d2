# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# build_programs test|main|fuzz LIBRARY: builds that kind of program of a C++ library into
# $PROGRAMS/KIND/LIBRARY/. The unit tests are "unit"; NAME_main.cpp and NAME_fuzz.cpp are "NAME".

need cxx-tree
install_packages unit
PROGRAMS=$SHARED_WORK/programs

make_programs() {
	afresh_if_changed "$(fingerprint scripts/programs.mk tools/lib/perfx/sources.mk)"
	make -r -C "$CXX_TREE" -f "$ROOT/scripts/programs.mk" -j"$JOBS" O="$PROGRAMS" "$1"
}

build_programs() {
	local -A titles=([test]="unit tests" [main]="helper programs" [fuzz]="fuzz targets")
	[[ $1 != fuzz ]] || install_packages fuzz
	step "$PROGRAMS" "Building $2's ${titles[$1]}" "$EPOCHREALTIME" make_programs "$1-$2"
}
