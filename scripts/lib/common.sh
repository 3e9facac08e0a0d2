# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Sourced first by every script: where things live, and how to fail.

set -euo pipefail
shopt -s inherit_errexit nullglob

die() {
	printf 'perf-extras: %s\n' "$*" >&2
	exit "${DIE_STATUS:-1}"
}

# require_tools PROGRAM...: for where no package list of ours applies, or a tool has gone.
require_tools() {
	local tool missing=()
	for tool; do command -v "$tool" >/dev/null || missing+=("$tool"); done
	((${#missing[@]} == 0)) || die "install these programs first: ${missing[*]}"
}

# A short digest of standard input.
digest() { sha256sum | cut -c1-12; }

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
# Downloads and unmodified third-party builds, shared by all checkouts.
CACHE=$(realpath -m "${PERFX_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perf-extras}")
# For scripts that a suite starts with another HOME.
export PERFX_CACHE=$CACHE
# What depends on this checkout's files, but not on the base.
SHARED_WORK=$CACHE/work/$(digest <<<"$ROOT")
JOBS=${JOBS:-$(nproc)}
# The distribution's Python, not a private one that comes first on PATH.
PYTHON=$(PATH=/usr/bin:$PATH command -v python3 || echo /usr/bin/python3)

[[ $CACHE =~ ^[A-Za-z0-9/._+@-]+$ ]] ||
	die "kbuild and QEMU cannot build in '$CACHE': set PERFX_CACHE to a path of letters, digits and ._+@-"

# Our make's options and variables must not leak into Linux's or QEMU's.
unset MAKEFLAGS MFLAGS MAKELEVEL MAKEOVERRIDES

# shellcheck source=scripts/lib/steps.sh
. "$ROOT/scripts/lib/steps.sh"
# shellcheck source=scripts/lib/debian.sh
. "$ROOT/scripts/lib/debian.sh"
# shellcheck source=scripts/lib/patches.sh
. "$ROOT/scripts/lib/patches.sh"
# shellcheck source=scripts/lib/overlay.sh
. "$ROOT/scripts/lib/overlay.sh"
# shellcheck source=scripts/lib/base.sh
. "$ROOT/scripts/lib/base.sh"

# What depends on the base too.
WORK=$SHARED_WORK-$LINUX
export -n ROOT CACHE SHARED_WORK WORK

# Sets SCRATCH to an empty folder that goes away when the script ends.
make_scratch() {
	SCRATCH=$(mktemp -d "${TMPDIR:-/tmp}/perf-extras.XXXXXX")
	trap 'rm -rf "$SCRATCH"' EXIT
}

# select_parts test|demo|bench [NAME...]: sets PARTS to the files whose names begin so, or to all. Tests
# are tools/testing/*/test_NAME.py. The others are tools/testing/*/KIND/NN-NAME.sh, in the order of NN.
select_parts() {
	local kind=$1 name known found
	shift
	known=$(find "$ROOT/tools/testing" \( -path "*/$kind/[0-9]*.sh" -o -name "${kind}_*.py" \) -printf '%f %p\n' |
		sort | sed -E 's/^([0-9]+-|test_)([^.]*)[^ ]*/\2/; :next; s/^([^ ]*)_/\1-/; t next')
	PARTS=()
	for name in "${@:-}"; do
		mapfile -t found < <(awk -v name="$name" 'substr($1, 1, length(name)) == name' <<<"$known" | cut -d' ' -f2-)
		((${#found[@]})) || die "no $kind is called '$name'; there are: $(cut -d' ' -f1 <<<"$known" | xargs)"
		PARTS+=("${found[@]}")
	done
}
