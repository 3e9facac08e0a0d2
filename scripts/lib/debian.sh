# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Debian's packages: installed for tools, downloaded and unpacked for everything else.

have_apt() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

# install_packages LIST...: installs what scripts/dependencies/LIST names and this machine lacks.
# Other distributions are left to their owners.
install_packages() {
	local wanted missing as_root=()
	have_apt || return 0
	mapfile -t wanted < <(cd "$ROOT/scripts/dependencies" && sed 's/#.*//' "$@" | xargs -n 1 | sort -u)
	mapfile -t missing < <(comm -23 <(printf '%s\n' "${wanted[@]}") \
		<(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null |
			sed -n 's/^installed //p' | sort -u))
	((${#missing[@]})) || return 0
	if ((EUID != 0)); then
		as_root=(sudo)
		sudo true || die "cannot become root to install: ${missing[*]}"
	fi
	step "$CACHE/packages" "Installing ${#missing[@]} Debian packages" "$EPOCHREALTIME" \
		apt_install "${missing[@]}"
}

apt_install() {
	# One unreachable third-party source must not stop us; the install says if it matters.
	"${as_root[@]}" apt-get update || true
	"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 \
		install -y --no-install-recommends "$@"
}

# debian_mirror LABEL: the mirror that apt uses for Debian or Debian-Security.
debian_mirror() {
	# shellcheck disable=SC2016 # apt's own variables
	apt-get indextargets --format '$(LABEL)|$(REPO_URI)' | sed -n "s/^$1|//p" | sed -n 1p
}

# open_suite deb|deb-src SUITE [ARCH]: sets APT_OPTIONS to those for a private apt state that
# knows this suite alone. The machine's own sources stay as they are.
open_suite() {
	local kind=$1 suite=$2 arch=${3:-$(dpkg --print-architecture)} label=Debian mirror
	local state=$PWD/.apt/$kind-$suite-$arch
	[[ $suite != *-security ]] || label=Debian-Security
	APT_OPTIONS=(-o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
		-o "Dir::State::Lists=$state/lists" -o Dir::State::status=/dev/null -o "Dir::Cache=$state"
		-o "APT::Architecture=$arch" -o "APT::Architectures=$arch" -o Acquire::Retries=3
		-o Acquire::Languages=none -o "APT::Sandbox::User=$(id -un)")
	[[ ! -f $state/ready ]] || return 0
	mirror=$(debian_mirror "$label")
	# A minimal system may list no mirror for security updates. It usually lies beside the main one.
	mirror=${mirror:-$(debian_mirror Debian | sed 's,/*$,-security,')}
	[[ -n $mirror ]] || die "apt knows no mirror of Debian: add one and run apt-get update"
	mkdir -p "$state/lists/partial" "$state/archives/partial"
	echo "$kind [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
		>"$state/sources.list"
	apt-get "${APT_OPTIONS[@]}" --error-on=any update || die "cannot download the index of $suite"
	touch "$state/ready"
}

# unpack_debs SUITE[:ARCH] DIR PACKAGE...: unpacks binary packages into DIR. For use in a step.
unpack_debs() {
	local suite=$1 dir=$2 deb arch=
	shift 2
	[[ $suite != *:* ]] || arch=${suite#*:}
	open_suite deb "${suite%:*}" "$arch"
	rm -f ./*.deb
	apt-get "${APT_OPTIONS[@]}" download "$@" || die "cannot download $* from $suite"
	mkdir -p "$dir"
	for deb in ./*.deb; do
		dpkg-deb -x "$deb" "$dir"
		rm "$deb"
	done
}

# unpack_source SUITE DIR PACKAGE: unpacks a source package, patched, as DIR. For use in a step.
unpack_source() {
	open_suite deb-src "$1"
	apt-get "${APT_OPTIONS[@]}" source --download-only "$3" || die "cannot download the source of $3 from $1"
	rm -rf "$2"
	dpkg-source --no-check --no-copy -x "$3"_*.dsc "$2"
	rm "$3"_*
}
