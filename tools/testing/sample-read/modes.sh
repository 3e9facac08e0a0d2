# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# A recording of the workload in each mode of perf record, and what any perf makes of it.

MODES=("" "-o -" -s -z "-z -o -" --aio "--aio -z" --threads --overwrite --switch-output -p -a
	"-z --switch-output" "-a --switch-output" --tail-synthesize --no-timestamp -g
	--read-values=raw "--read-values=raw -o -" "--read-values=raw -z" "--read-values=raw --threads"
	"--read-values=raw --overwrite" "--read-values=raw --switch-output")

# For 'sh -c' and --switch-output. The workers run one at a time, so that only one sees the switch.
# Files are named by the time, so the last must come a little later.
# shellcheck disable=SC2016
SWITCH_ONCE='NOTIFY=$PPID "$0" exec; sleep 0.05'

# Gives perf record the workload's id, and lets the workload start once the events are on.
record_attached() {
	local running recorder
	mkfifo go control ack
	WAIT_FOR=go "$WORKLOAD" migrate &
	running=$!
	"$PERF" record -o perf.data "$@" -p "$running" -D -1 --control fifo:control,ack &
	recorder=$!
	exec 7<>control 8<>ack
	echo enable >&7
	read -r -t 60 -u 8 _ || true
	echo >go
	wait "$running" && wait "$recorder"
}

# record_in_mode MODE: leaves the recording in the current folder, as perf.data or perf.data.*.
record_in_mode() {
	local options events=("${CLOCKED[@]}") command=("$WORKLOAD" migrate)
	read -ra options <<<"$1"
	# A CPU's counter has other tasks' faults too, unless each one is sampled.
	[[ $1 != -a* ]] || events=(-e '{page-faults,minor-faults}:Su' -c 1 -m 32M -B -N)
	[[ $1 != *--switch-output ]] || command=(sh -c "$SWITCH_ONCE" "$WORKLOAD")
	case $1 in
	-p) record_attached "${events[@]}" ;;
	*"-o -") "$PERF" record "${events[@]}" "${options[@]}" -- "${command[@]}" >perf.data ;;
	*) "$PERF" record -o perf.data "${events[@]}" "${options[@]}" -- "${command[@]}" ;;
	esac
}

# verdict PERF MODE: right, refused or WRONG, for the recording in the current folder.
verdict() {
	local file most=1700 status=0
	[[ $2 != *--switch-output ]] || most=2700
	[[ $2 != -a* ]] || most=$((1 << 40))
	for file in perf.data*; do
		periods "$1" "$file" -G || status=$?
	done >printed 2>errors
	if ((status != 0)) && [[ ! -s printed ]] && grep -q 'incompatible file format' errors; then
		echo refused
	elif ((status == 0)) && expect_workers 1000 "$most" <printed >&2; then
		echo right
	else
		cat errors >&2
		echo WRONG
	fi
}

# Prints why a mode cannot be recorded here, if it cannot.
obstacle() {
	[[ $1 != -a* ]] || ((EUID == 0)) || echo "-a needs root"
}
