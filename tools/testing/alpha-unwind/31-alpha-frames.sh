# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The kselftests of registers and call chains, on counted time.
# Statistical: see scripts/test.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/kselftest.sh
. "$ROOT/scripts/lib/kselftest.sh"

need alpha-selftests alpha-qemu alpha-kernel alpha-root
for program in registers callchains; do
	alpha_selftests "$program" --repeatable "./$program"
done
