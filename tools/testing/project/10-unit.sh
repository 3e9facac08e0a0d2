# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The C++ libraries' unit tests, under ASan and UBSan. LIBRARY=NAME picks one.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../lib/common.sh"

need programs
cd "$ROOT" || exit
for folder in tools/lib/perfx/*/ tools/ev67*/; do
	library=$(basename "$folder")
	[[ ${LIBRARY:-$library} == "$library" ]] || continue
	build_programs test "$library"
	RC_PARAMS="seed=${SEED:-1}" "$PROGRAMS/test/$library/unit" --gtest_print_time=0 2>&1 | sed -E "
		/^\[ RUN      \]|^\[-{10}\]|^\[={10}\]|^$/d
		/^\[  (PASSED|FAILED|SKIPPED) +\] [0-9]+ tests?/,/^ *[0-9]+ FAILED/d
		s/^\[       OK \]/ok - $library:/; t
		s/^\[  FAILED  \]/not ok - $library:/; t
		s/^\[  SKIPPED \](.*)/ok - $library:\1 # SKIP see the suite's log/; t
		s/^/# /" || echo "not ok - $library: the unit tests' program failed"
done
