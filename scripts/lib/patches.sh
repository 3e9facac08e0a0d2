# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Our patches to Linux and QEMU.
#
# A patch is named as in qemu/0001-NAME or linux/fixes/0120-NAME. One for Linux has up to two parts:
# the changes in linux/common/ apply to every base, and those in linux/BASE/ to that one.

# list_patches linux|qemu: their names, in order. Fixes come before hooks.
list_patches() (
	cd "$ROOT/scripts/patches" || exit
	if [[ $1 == linux ]]; then
		printf '%s\n' linux/{common,"$LINUX"}/*/*.patch | cut -d/ -f1,3-
	else
		printf '%s\n' "$1"/*.patch
	fi | sed 's/\.patch$//' | LC_ALL=C sort -u
)

# patch_file NAME PART: where the part for common or for a base is, or would be.
patch_file() { echo "$ROOT/scripts/patches/${1/#linux/linux/$2}.patch"; }

# read_patch NAME...: their text.
read_patch() {
	local name part
	for name; do
		for part in "$ROOT/scripts/patches/"{"${name/#linux/linux/$LINUX}","${name/#linux/linux/common}"}.patch; do
			[[ ! -f $part ]] || cat "$part"
			[[ $name == linux/* ]] || break
		done
	done
}

# patch_message NAME: the base's own message if it has one, and else the common one.
patch_message() { read_patch "$1" | awk '/^Subject: / && !seen++ { on = 1 } /^---$/ { on = 0 } on'; }

# patched_files NAME...: the upstream files that these patches change.
patched_files() { read_patch "$@" | sed -n 's,^+++ b/\([^[:space:]]*\).*,\1,p' | sort -u; }

# patches_for tools|kernel: the names of the Linux patches that change that.
patches_for() {
	local name kind
	for name in $(list_patches linux); do
		kind=kernel
		[[ $(read_patch "$name") != *$'\n+++ b/tools/'* ]] || kind=tools
		[[ $kind != "$1" ]] || echo "$name"
	done
}

# is_upstream UPSTREAM DIR NAME: whether upstream has taken this fix. It may have taken our very lines, or
# its own, which the message then recognises by a line "Skip-if: FILE PATTERN".
is_upstream() {
	local file pattern
	[[ $3 == linux/fixes/* ]] || return
	while read -r _ file pattern; do
		! grep -qE -- "$pattern" "$1/$file" || return 0
	done < <(patch_message "$3" | grep '^Skip-if: ')
	! read_patch "$3" | patch -d "$2" -p1 --forward --force --silent --dry-run --fuzz=0 >/dev/null &&
		read_patch "$3" | patch -d "$2" -p1 --reverse --force --silent --dry-run --fuzz=0 >/dev/null
}

# apply_patch UPSTREAM DIR NAME: changes the files in DIR. FUZZ=0 demands the exact context.
apply_patch() {
	if is_upstream "$@"; then
		echo "note: upstream has the fix ${3##*/}, so it is skipped"
		return
	fi
	read_patch "$3" | patch -d "$2" -p1 --forward --batch --silent --no-backup-if-mismatch --fuzz="${FUZZ:-2}" ||
		die "error: the patch $3 does not apply to $1; scripts/edit-patch $3 shows the conflict"
}

# apply_patches UPSTREAM DIR NAME...: leaves in DIR the files that the patches change, changed.
apply_patches() {
	local name
	mkdir -p "$2"
	patched_files "${@:3}" | (cd "$1" && xargs -r cp --parents -t "$2")
	for name in "${@:3}"; do apply_patch "$1" "$2" "$name"; done
}
