# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The driver's kselftests on the model, with two CPUs and counted time. PROGRAMS="NAME..." picks some.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../lib/common.sh"
# shellcheck source=scripts/lib/kselftest.sh
. "$ROOT/scripts/lib/kselftest.sh"

need alpha-selftests alpha-qemu alpha-kernel alpha-root
for program in ${PROGRAMS:-interface profileme memory filters counting periods races}; do
	alpha_selftests "$program" --repeatable "./$program"
done
