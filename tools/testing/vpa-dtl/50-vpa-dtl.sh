# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# perf on dispatch traces and on the files of newer versions. The cases are in vpa-dtl/.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"

need perf programs
build_programs main vpa-dtl
make_scratch
cd "$SCRATCH" || exit
check "perf test: recording" expect_match "$("$PERF" test -F 'dispatch trace' 2>&1)" ': Ok$'
PERF=$PERF GENERATE=$PROGRAMS/main/vpa-dtl/generate RECORDINGS=$ROOT/tools/testing/vpa-dtl HOME=$SCRATCH \
	"$PYTHON" -B "$ROOT/tools/testing/vpa-dtl/run.py"
