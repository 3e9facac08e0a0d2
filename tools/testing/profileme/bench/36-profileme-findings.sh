# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The findings of perf profileme report on four real programs, against the EV67 model's truth.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"
# shellcheck source=tools/testing/support/programs.sh
. "$ROOT/tools/testing/support/programs.sh"

need perf alpha-qemu alpha-kernel alpha-root
install_packages test
make_scratch
cd "$SCRATCH" || exit

heading "perf profileme report: findings, against the model's truth"
PYTHONPATH=$ROOT/tools:$ROOT/tools/testing \
	"$PYTHON" -uB "$ROOT/tools/testing/profileme/findings_check.py" "${REAL_PROGRAMS[@]}"
