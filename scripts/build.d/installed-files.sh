# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# INSTALLED_FILES: what goes under a prefix, any prefix. Also linked as build/installed-files.
# Whatever has the name of a file of another perf stays inside lib/perf-extras.

need perf manual

make_installed_files() {
	local home=prefix/lib/perf-extras page
	start_afresh
	umask 022
	copy_perf "$PERF_OBJECTS" $home
	install -D -m 644 -t $home/share/man/man1 "$MANUAL"/*.1
	rm $home/share/man/man1/perf-extras-lab.1
	mkdir -p prefix/{bin,share/{man/man1,bash-completion/completions}}
	ln -s ../lib/perf-extras/perf prefix/bin/perf-extras
	for page in "$ROOT"/tools/perf/Documentation/perf-*.txt perf-extras.txt; do
		cp "$MANUAL/$(basename "$page" .txt).1" prefix/share/man/man1
	done
	# Its functions get other names, as both completions may be loaded in one shell.
	sed -E 's/\b(__?perf)/\1_extras/g; s/\b(type|_perf_extras) perf\b/\1 perf-extras/; s/"perf"/"perf-extras"/' \
		"$LINUX_TREE/tools/perf/perf-completion.sh" >prefix/share/bash-completion/completions/perf-extras
	install -D -m 644 -t prefix/lib/systemd/system "$ROOT/scripts/package/perf-extras-nvme.service"
	install -D -m 644 -t prefix/share/perf-extras "$ROOT/scripts/package/nvme-alerts.yml"
	chmod -R u=rwX,go=rX prefix
}

step "$WORK/installed-files" "Gathering the files to install" \
	"$PERF_OBJECTS $(key_of "$PERF_OBJECTS") $(key_of "$MANUAL") $(fingerprint scripts/{build.d/installed-files.sh,package})" \
	make_installed_files
INSTALLED_FILES=$WORK/installed-files/prefix
ln -sfn "$INSTALLED_FILES" "$ROOT/build/installed-files"
