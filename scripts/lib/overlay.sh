# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Laying our files and patches over an upstream tree.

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

# copy_existing TREE: copies here those of the files named on standard input that TREE has.
copy_existing() { tar -C "$1" --ignore-failed-read -cf - -T - 2>/dev/null | tar -xf -; }

# copy_overlay DIR PATH...: copies these paths of the checkout to their places in a tree.
# Linux has a top-level Kconfig of its own, so ours goes beside the driver.
copy_overlay() { tar -C "$ROOT" --transform='s,^Kconfig$,arch/alpha/perf/Kconfig,' -cf - "${@:2}" | tar -C "$1" -xf -; }

# link_tree UPSTREAM KEY: makes ./tree, of hard links to UPSTREAM, and an empty ./ours to lay over it.
link_tree() {
	afresh_if_changed "$2"
	if [[ ! -f laid ]]; then
		rm -rf tree
		cp -al "$1" tree
		touch laid
	fi
	rm -rf ours
}

# add_overlay UPSTREAM PATH...: copies these paths of the checkout to ./ours. A file of ours would hide a
# new upstream file of its name, so it may replace only those that BASE_REPLACED names.
add_overlay() {
	local file
	for file in $(cd "$ROOT" && find "${@:2}" -type f ! -path Kconfig); do
		[[ ! -e $1/$file || " ${BASE_REPLACED[*]} " == *" $file "* ]] ||
			die "error: our $file would replace the one in $1"
	done
	copy_overlay ours "${@:2}"
}

# lay_ours UPSTREAM TREE: gives TREE the files of ./ours, and takes back those that it no longer has.
# A file is replaced, never written to, and only if its content changes, so builds stay incremental and
# UPSTREAM stays as it is.
lay_ours() {
	local file
	find ours -type f -printf '%P\n' | sort >wanted
	touch laid
	sort -u -o laid laid wanted
	while read -r file; do
		if [[ -f ours/$file ]]; then
			replace_file "ours/$file" "$2/$file"
		elif [[ -f $1/$file ]]; then
			replace_file "$1/$file" "$2/$file"
		else
			rm -f "$2/$file"
		fi
	done <laid
	mv wanted laid
}

replace_file() {
	cmp -s "$1" "$2" && return
	mkdir -p "${2%/*}"
	cp --remove-destination "$1" "$2"
}
