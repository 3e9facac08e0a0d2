# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# perf timeline on a dispatch trace, and on a recording of an emulated drive under load.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"
# shellcheck source=tools/testing/support/show.sh
. "$ROOT/tools/testing/support/show.sh"
# shellcheck source=tools/testing/nvme/drives.sh
. "$ROOT/tools/testing/nvme/drives.sh"

need perf
PATH=$ROOT/build:$PATH
mkdir -p "$ROOT/build/timeline"
cd "$ROOT/build/timeline" || exit
cp "$ROOT"/tools/testing/{timeline/writes.fio,vpa-dtl/data/{sched.data,kallsyms.txt}} .

heading "One timeline for stolen time, tasks, tracepoints and drives"
show "perf timeline -i sched.data --kallsyms kallsyms.txt -o steal.svg"
picture=steal.svg
if nvme_lab_runs_here; then
	install_packages timeline
	# Writing to the shared folder causes context switches, which would keep perf record busy.
	"$ROOT/scripts/lab" nvme -- bash -ec "$(declare -f show)
		cp writes.fio /tmp; (cd /tmp; show \"\$0\"); cp /tmp/perf.data ." \
		'perf record -q -a --switch-events -e block:block_rq_issue --filter dev!=0 \
    -e nvme1/fdp_hbmw,interval=100/ -e nvme1/smart_temperature/ -- fio --output /dev/null writes.fio'
	show "perf timeline -o fio.json"
	show "perf timeline -o fio.svg"
	show "grep -o '[0-9]* B in all' fio.svg | uniq    # fio wrote 64 MiB"
	picture=fio.svg
fi
printf '\nOpen %s in a browser.\n' "$PWD/$picture"
