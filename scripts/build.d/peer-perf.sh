# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# build_peer_perf 6.1|7.3: sets PEER_PERF to a command that runs Debian's build of that version, with the
# libraries and loader of its own release. Debian replaces packages, so a version may be gone: then
# it says so and sets PEER_PERF to nothing.

# VERSION: the suite that has its libraries, then the suites that may have the program.
declare -gA PEER_SUITES=([6.1]="bookworm bookworm bookworm-security" [7.3]="trixie trixie-backports")

# unpack_peer VERSION LIBRARY_SUITE SUITE: leaves ./perf only if it runs and is that version.
unpack_peer() {
	local libraries loader
	rm -rf root
	unpack_debs "$3" root linux-perf || return
	mapfile -t libraries < <(apt-cache "${APT_OPTIONS[@]}" depends linux-perf |
		sed -n 's/^ *Depends: <\?\(z\?lib[^>]*\).*/\1/p')
	open_suite deb "$2"
	mapfile -t libraries < <(apt-get "${APT_OPTIONS[@]}" -s --no-install-recommends install "${libraries[@]}" |
		sed -n 's/^Inst \(z\?lib[^ ]*\).*/\1/p')
	unpack_debs "$2" root "${libraries[@]}" || return
	loader=$(find "$PWD/root" -type f \( -name 'ld-linux*.so.*' -o -name 'ld64.so.*' \) -print -quit)
	libraries=("$PWD"/root/{,usr/}lib/*-linux-gnu*)
	printf '#!/bin/sh\nexec %s --library-path %s %s "$@"\n' \
		"$loader" "$(IFS=: && echo "${libraries[*]}")" "$PWD/root/usr/bin/perf" >candidate
	chmod +x candidate
	[[ $(./candidate --version) == "perf version $1."* ]] && mv candidate perf
}

download_peer() {
	local suites suite
	read -ra suites <<<"${PEER_SUITES[$1]}"
	start_afresh
	for suite in "${suites[@]:1}"; do
		! (unpack_peer "$1" "${suites[0]}" "$suite") || break
	done
	rm -rf .apt
}

build_peer_perf() {
	local dir=$CACHE/peer-perf-$1
	[[ -v PEER_SUITES[$1] ]] || die "no peer perf is called '$1'; there are: ${!PEER_SUITES[*]}"
	! have_apt || step "$dir" "Downloading Debian's perf $1" "${PEER_SUITES[$1]}" download_peer "$1"
	PEER_PERF=$dir/perf
	[[ ! -x $PEER_PERF ]] || return 0
	PEER_PERF=
	rm -f "$dir.key"
	echo "  Debian's perf $1 cannot be had here; see $dir.log" >&2
}
