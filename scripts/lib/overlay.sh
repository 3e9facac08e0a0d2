# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Laying our files and hook patches over an upstream tree.

# chosen_source VARIABLE: the tree that LINUX_SRC or QEMU_SRC names, or nothing for Debian's.
# The choice is kept under build/, so that the lab uses what make was given.
chosen_source() {
	local memo=$ROOT/build/$1
	if [[ -v $1 ]]; then
		[[ -z ${!1} || -d ${!1} ]] || die "$1=${!1} is not a folder"
		mkdir -p "$ROOT/build"
		if [[ -n ${!1} ]]; then realpath "${!1}"; fi >"$memo"
	fi
	[[ ! -f $memo ]] || cat "$memo"
}

# copy_source DIR: copies a tree of the user's to ./tree, so that theirs is never written to.
copy_source() {
	start_afresh
	mkdir tree
	tar -C "$1" --exclude=.git -cf - . | tar -C tree --no-same-owner -xf -
	chmod -R u+w tree
}

# patched_files PATCH...: the upstream files that these patches change.
patched_files() { sed -n 's,^+++ b/\([^[:space:]]*\).*,\1,p' "$@" /dev/null | sort -u; }

# copy_existing TREE: copies here those of the files named on standard input that TREE has.
copy_existing() { tar -C "$1" --ignore-failed-read -cf - -T - 2>/dev/null | tar -xf -; }

# apply_patches UPSTREAM DIR PATCH...: leaves in DIR the files that the patches change, changed.
apply_patches() {
	local upstream=$1 dir=$2 patch
	shift 2
	mkdir -p "$dir"
	patched_files "$@" | (cd "$upstream" && xargs -r cp --parents -t "$dir")
	for patch; do
		patch -d "$dir" -p1 --forward --batch --silent --no-backup-if-mismatch <"$patch" ||
			die "error: ${patch#"$ROOT/"} does not apply to $upstream"
	done
}

# copy_overlay DIR PATH...: copies these paths of the checkout to their places in a tree.
# Linux has a top-level Kconfig of its own, so ours goes beside the driver.
copy_overlay() { tar -C "$ROOT" --transform='s,^Kconfig$,arch/alpha/perf/Kconfig,' -cf - "${@:2}" | tar -C "$1" -xf -; }

# assemble UPSTREAM PROJECT PATH...: makes ./tree out of UPSTREAM, scripts/patches/PROJECT and these
# paths of the checkout. Untouched files are hard links. A file is replaced, never written to, and
# only if its content changes, so builds stay incremental and UPSTREAM stays as it is.
assemble() {
	local upstream=$1 project=$2 file
	shift 2
	afresh_if_changed "$upstream $(key_of "${upstream%/tree}")"
	if [[ ! -f laid ]]; then
		rm -rf tree
		cp -al "$upstream" tree
		touch laid
	fi
	rm -rf ours
	apply_patches "$upstream" "$PWD/ours" "$ROOT/scripts/patches/$project"/*.patch
	copy_overlay ours "$@"
	find ours -type f -printf '%P\n' | sort >wanted
	sort -u -o laid laid wanted
	while read -r file; do
		if [[ -f ours/$file ]]; then
			replace_file "ours/$file" "tree/$file"
		elif [[ -f $upstream/$file ]]; then
			replace_file "$upstream/$file" "tree/$file"
		else
			rm -f "tree/$file"
		fi
	done <laid
	mv wanted laid
}

replace_file() {
	cmp -s "$1" "$2" && return
	mkdir -p "${2%/*}"
	cp --remove-destination "$1" "$2"
}
