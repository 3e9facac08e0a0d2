# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2154
# The guest's end of guest.py, for an init script to source once /dev, /proc and /sys are there.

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

# Opens the command's input as descriptor 3. It is a file if the host had all of it at the start.
open_input() {
	if [ -f /job/stdin ]; then
		exec 3</job/stdin
	else
		exec 3<>"$(port stdin)"
		# Until the host is seen to be connected, a read would end at once, whereas a write waits.
		echo >&3
	fi
}

# mount_share TAG DIR OPTIONS: without noatime, the first run to read a file would differ from the next.
mount_share() {
	mkdir -p "$2" && mount -t 9p -o "trans=virtio,version=9p2000.L,msize=512000,noatime,$3" "$1" "$2"
}

# Sets JOB_FOLDER, JOB_COMMAND (quoted, for eval), JOB_UID and JOB_GID (empty for root), and TERM.
receive_job() {
	mount_share job /job ro,cache=loose || exit
	# shellcheck source=/dev/null
	. /job/variables
	ln -s /proc/self/fd /dev/fd
	ln -s fd/0 /dev/stdin
	ln -s fd/1 /dev/stdout
	ln -s fd/2 /dev/stderr
}

# mount_folder DIR: perf maps the files that it writes, hence the cache mode.
mount_folder() { mount_share folder "$1" cache=mmap; }

# run_job COMMAND...: runs it on the host's streams, sends its status, and waits to be switched off.
run_job() {
	if [ "$JOB_TERMINAL" ]; then
		exec 4<>/dev/hvc0 5>&4
		stty rows "${JOB_TERMINAL%x*}" cols "${JOB_TERMINAL#*x}" <&4
		setsid -c "$@" <&4 >&4 2>&4 4>&- 5>&-
	else
		# Input and output must not be pipes, which perf would use in place of perf.data.
		# Errors are one, as a port can be opened only once and scripts open /dev/stderr.
		mkfifo -m 666 /dev/lab-err
		cat /dev/lab-err >"$(port stderr)" &
		open_input
		exec 4>"$(port stdout)" 5>/dev/lab-err
		setsid "$@" <&3 >&4 2>&5 3>&- 4>&- 5>&-
	fi
	job_status=$?
	# The end of a session hangs its terminal up.
	[ -z "$JOB_TERMINAL" ] || exec 4<>/dev/hvc0
	sync
	printf '%s%03d' "$JOB_END" "$job_status" >&4
	[ "$JOB_TERMINAL" ] || printf '%s%03d' "$JOB_END" "$job_status" >&5
	exec sleep 2000000000
}
