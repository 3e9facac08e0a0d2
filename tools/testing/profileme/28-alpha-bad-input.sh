# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# perf's stock commands on made-up recordings of an Alpha: whole, cut short and damaged.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"

need perf
make_scratch
cd "$SCRATCH" || exit
export HOME=$SCRATCH PERF PYTHONPATH=$ROOT/tools/testing/profileme:$ROOT/tools/testing/profileme

while read -r name; do
	check "${name//_/ }" "$PYTHON" -B -c "import bad_input_test; bad_input_test.test_$name()"
done < <(sed -n 's/^def test_\(.*\)():$/\1/p' "$ROOT/tools/testing/profileme/bad_input_test.py")
