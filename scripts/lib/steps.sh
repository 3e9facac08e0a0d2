# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Build steps that are incremental, logged, safe to interrupt and safe to run twice at once.

declare -A BUILT=()

# need COMPONENT...: brings each scripts/build.d/COMPONENT.sh up to date, once per process.
# A component sets variables that say where its results are; its first comment lists them.
# One that builds on demand is named with arguments: programs:main:nvme runs build_programs main nvme.
need() {
	local component words
	for component; do
		[[ -z ${BUILT[$component]:-} ]] || continue
		BUILT[$component]=1
		IFS=: read -ra words <<<"$component"
		if ((${#words[@]} > 1)); then
			need "${words[0]}"
			"build_${words[0]//-/_}" "${words[@]:1}"
		elif [[ -f $ROOT/scripts/build.d/$component.sh ]]; then
			# shellcheck source=/dev/null
			. "$ROOT/scripts/build.d/$component.sh"
		else
			die "no component is called '$component'; see scripts/build.d"
		fi
	done
}

# fingerprint PATH...: a digest of the names and contents of the files at or below
# these paths of the checkout.
fingerprint() {
	(cd "$ROOT" && find "$@" -type f -print0 | sort -z | xargs -0r sha256sum) | digest
}

# key_of DIR: the key that the step for DIR was last completed with, for steps that depend on it.
key_of() { cat "$1.key"; }

up_to_date() { [[ -d $1 && -f $1.key && $(<"$1.key") == "$2" ]]; }

# step DIR TITLE KEY COMMAND...: runs COMMAND in DIR unless it has succeeded there with this KEY.
# Its output goes to DIR.log. Progress goes to standard error, which leaves a caller's output clean.
step() {
	local dir=$1 title=$2 key=$3 started=$SECONDS lock status
	shift 3
	up_to_date "$dir" "$key" && return
	mkdir -p "$dir" || die "cannot create $dir"
	exec {lock}>"$dir.lock"
	if ! flock -n "$lock"; then
		printf '  %-52s' "$title (waiting for it)" >&2
		flock "$lock" | show_seconds "$started"
		printf '%4d s\n' $((SECONDS - started)) >&2
		started=$SECONDS
	fi
	if ! up_to_date "$dir" "$key"; then
		rm -f "$dir.key"
		printf '  %-52s' "$title" >&2
		# Not "if (...)": a condition would switch errexit off for the whole command.
		set +e
		{
			(
				set -e
				cd "$dir"
				"$@"
			) </dev/null >"$dir.log" 2>&1
			exit
		} | show_seconds "$started"
		status=${PIPESTATUS[0]}
		set -e
		((status == 0)) || step_failed "$dir" "$title"
		echo "$key" >"$dir.key"
		printf '%4d s\n' $((SECONDS - started)) >&2
		sed -n 's/^note: upstream /    Upstream /p' "$dir.log" >&2
	fi
	exec {lock}>&-
}

# show_seconds STARTED: at a terminal, counts the seconds in place until standard input ends.
show_seconds() {
	while read -rt 1 || (($? > 128)); do
		[[ ! -t 2 ]] || printf '%4d s\b\b\b\b\b\b' $((SECONDS - $1)) >&2
	done
}

step_failed() {
	local dir=$1 title=$2 cause
	echo failed >&2
	if (($(df --output=avail -k "$dir" | tail -n 1) < 20480)) || grep -q 'No space left on device' "$dir.log"; then
		die "$title: the disk that holds $CACHE is full; free some space or set PERFX_CACHE"
	fi
	# The step may have named the cause itself.
	cause=$(sed -n 's/^perf-extras: \(error: \)\?//p' "$dir.log" | tail -n 1)
	[[ -z $cause ]] || die "$title: $cause; the log is $dir.log"
	{ grep -E -m 12 -A 4 '(error|Error)[: ]|undefined reference' "$dir.log" || tail -n 25 "$dir.log"; } >&2
	die "$title failed; the whole log is $dir.log"
}

# Empties a step's folder, for a step that cannot resume.
start_afresh() { find . -mindepth 1 -delete; }

# afresh_if_changed KEY: empties a step's folder if what it holds was made from something else.
afresh_if_changed() {
	[[ -f .made-from && $(<.made-from) == "$1" ]] && return
	start_afresh
	echo "$1" >.made-from
}

# publish FILE NAME: copies FILE to build/NAME if it differs, without disturbing a running copy.
publish() {
	local target=$ROOT/build/$2
	cmp -s "$1" "$target" && return
	mkdir -p "$(dirname "$target")"
	cp "$1" "$target.$$"
	mv -f "$target.$$" "$target"
}
