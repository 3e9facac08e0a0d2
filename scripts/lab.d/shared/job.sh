# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2154
# The guest's end of run_guest.py, for an init script to source once /dev, /proc and /sys are there.

# port NAME: the device of a virtio port, once the host has announced it.
port() {
	while :; do
		for port_name in /sys/class/virtio-ports/*/name; do
			{ read -r port_label <"$port_name"; } 2>/dev/null || continue
			[ "$port_label" = "$1" ] || continue
			port_name=${port_name%/name}
			echo "/dev/${port_name##*/}"
			return
		done
		sleep 0.01
	done
}

# receive_port NAME: copies what the host sends. Until the host is seen to be connected, a read
# would end at once, whereas a write waits.
receive_port() {
	{ echo >&3 && cat <&3; } 3<>"$(port "$1")"
}

# Sets JOB_FOLDER, JOB_COMMAND (quoted, for eval), JOB_UID and JOB_GID (empty for root), and TERM.
receive_job() {
	eval "$(receive_port job)"
	ln -s /proc/self/fd /dev/fd
	ln -s fd/0 /dev/stdin
	ln -s fd/1 /dev/stdout
	ln -s fd/2 /dev/stderr
}

# mount_folder DIR: perf maps the files that it writes, hence the cache mode.
mount_folder() {
	mkdir -p "$1" && mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000,cache=mmap folder "$1"
}

# run_job COMMAND...: runs it on the host's streams, sends its status, and waits to be switched off.
run_job() {
	if [ "$JOB_TERMINAL" ]; then
		exec 4<>/dev/hvc0 5>&4
		stty rows "${JOB_TERMINAL%x*}" cols "${JOB_TERMINAL#*x}" <&4
		setsid -c "$@" <&4 >&4 2>&4 4>&- 5>&-
	else
		# Pipes, as a port can be opened only once and programs open /dev/stdout.
		mkfifo -m 666 /dev/lab-in /dev/lab-out /dev/lab-err
		receive_port stdin >/dev/lab-in &
		cat /dev/lab-out >"$(port stdout)" &
		cat /dev/lab-err >"$(port stderr)" &
		exec 4>/dev/lab-out 5>/dev/lab-err
		setsid "$@" </dev/lab-in >&4 2>&5 4>&- 5>&-
	fi
	job_status=$?
	# The end of a session hangs its terminal up.
	[ -z "$JOB_TERMINAL" ] || exec 4<>/dev/hvc0
	sync
	printf '%s%03d' "$JOB_END" "$job_status" >&4
	[ "$JOB_TERMINAL" ] || printf '%s%03d' "$JOB_END" "$job_status" >&5
	exec sleep 2000000000
}
