# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# MANUAL: the folder of perf's man pages, ours among them.

need linux-tree
install_packages manual
require_tools asciidoctor

make_manual() {
	local source=$LINUX_TREE/tools/perf/Documentation
	start_afresh
	asciidoctor -b manpage -d manpage -a compat-mode -I "$source" -r asciidoctor-extensions \
		-a mansource=perf-extras -a manmanual='perf Manual' -D . \
		"$source"/perf{,-*}.txt "$ROOT"/scripts/package/*.txt
}

MANUAL=$WORK/manual
step "$MANUAL" "Building the man pages" \
	"$LINUX_UPSTREAM_KEY $(fingerprint tools/perf/Documentation scripts/{patches/linux/{common,"$LINUX"},package,build.d/manual.sh})" \
	make_manual
