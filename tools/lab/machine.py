# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What all guests of scripts/lab share. A guest's script sets GUEST_HELP, defines guest_option, and
# calls lab_parse and lab_run. Inside the guest, its init uses scripts/lab.d/shared/job.sh.

LAB_NAME=${LAB_NAME:-scripts/lab}
LAB_CPUS=2 LAB_TIMEOUT='' LAB_USER='' LAB_CONSOLE='' LAB_KERNEL='' LAB_COMMAND=()

lab_help() {
	cat <<-EOF
		usage: $LAB_NAME $LAB_GUEST [options] [-- COMMAND...]
		Runs COMMAND, or a shell, in the current folder, which the guest shares.

		  --cpus N              1 to 4 processors (2)
		  --timeout SECONDS     end the run after this long; 0 for never (600, or never at a terminal)
		  --user                run as an ordinary user, not as root
		  --console FILE        keep the kernel's console log
		$GUEST_HELP

		The exit status is COMMAND's; 124 if the time ran out; 125 if the guest failed.
	EOF
}

# lab_value [REGEX WHAT]: takes the value of the option being parsed, as VALUE.
lab_value() {
	((${#lab_words[@]})) || die "$lab_option needs a value"
	VALUE=${lab_words[0]}
	lab_words=("${lab_words[@]:1}")
	[[ $VALUE =~ ^(${1:-.+})$ ]] || die "$lab_option takes ${2:-a value}, not '$VALUE'"
}

# lab_parse ARGUMENT...: options that it does not know go to guest_option, which fails on others.
lab_parse() {
	lab_words=("$@")
	while [[ ${lab_words[0]:-} == -* ]]; do
		lab_option=${lab_words[0]}
		lab_words=("${lab_words[@]:1}")
		if [[ $lab_option == --*=* ]]; then
			lab_words=("${lab_option#*=}" "${lab_words[@]}")
			lab_option=${lab_option%%=*}
		fi
		case $lab_option in
		--) break ;;
		--cpus) lab_value '[1-4]' '1 to 4' && LAB_CPUS=$VALUE ;;
		--timeout) lab_value '[0-9]+(\.[0-9]+)?s?' 'a number of seconds' && LAB_TIMEOUT=${VALUE%s} ;;
		--user) LAB_USER=1 ;;
		--console) lab_value && LAB_CONSOLE=$VALUE ;;
		-h | --help) lab_help && exit ;;
		*) guest_option "$lab_option" || die "unknown option $lab_option; see $LAB_NAME $LAB_GUEST --help" ;;
		esac
	done
	LAB_COMMAND=("${lab_words[@]}")
}

# lab_run QEMU ARGUMENT...: adds the console, the streams and the shared folder (9p tag "folder"),
# and LAB_KERNEL's folder if that is set (tag "kernel"), runs the guest, and exits as the command did.
lab_run() {
	local as_user=() options=() uid=0 gid=0
	if [[ $LAB_USER ]]; then
		uid=$((EUID ? EUID : 1000)) gid=$((EUID ? $(id -g) : 1000))
	fi
	# The guest and its perf check who owns a file, so ours must look like its user's.
	# Our QEMU sees to that; any other needs a user namespace.
	export LAB_OWNER=$uid
	if ((uid != EUID)); then
		as_user=(unshare --map-user="$uid" --map-group="$gid")
		"${as_user[@]}" true 2>/dev/null || as_user=()
	fi
	[[ -z $LAB_USER ]] || options+=(--user "$uid:$gid")
	[[ -z $LAB_TIMEOUT ]] || options+=(--timeout "$LAB_TIMEOUT")
	[[ -z $LAB_CONSOLE ]] || options+=(--console="$LAB_CONSOLE")
	[[ -z $LAB_KERNEL ]] || options+=(--kernel="$LAB_KERNEL")
	exec "$PYTHON" -IS "$ROOT/scripts/lab.d/shared/run_guest.py" "${options[@]}" \
		--command-words "${#LAB_COMMAND[@]}" -- "${LAB_COMMAND[@]}" "${as_user[@]}" "$@" -smp "$LAB_CPUS"
}
