# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Random events, as root and as an ordinary user: EVENTS=N of each (5,000), from SEED=N.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/kselftest.sh
. "$ROOT/scripts/lib/kselftest.sh"

need alpha-selftests alpha-qemu alpha-kernel alpha-root
for who in root an_ordinary_user; do
	alpha_selftests "any attribute" "--repeatable --cpus 1" \
		"EVENTS=${EVENTS:-5000} SEED=${SEED:-1} ./any_attribute -t as_$who" &
done
wait
