# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The findings of perf profileme report on four real programs, against the EV67 model's truth.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"
# shellcheck source=tools/testing/profileme/findings.sh
. "$ROOT/tools/testing/profileme/findings.sh"

make_scratch
cd "$SCRATCH" || exit

heading "perf profileme report: findings, against the model's truth"
wrong=0
for program in "${REAL_PROGRAMS[@]}"; do
	stage_program "$program"
	for options in '--model seed=1' '--model seed=2' '--model seed=3' '--model seed=4 --user'; do
		# shellcheck disable=SC2086 # several options
		record_workload $options
		printf '%-8s %-14s' "$program" "${options#--model }"
		judge_findings report.json || wrong=$((wrong + 1))
	done
done
((wrong == 0)) || die "$wrong reports have a fault"
