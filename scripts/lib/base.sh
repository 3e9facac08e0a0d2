# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The base: the version of Linux that perf-extras is laid over.
#
# LINUX is the base, and LINUX_SOURCE the user's tree of it, or nothing for Debian's.
# scripts/patches/linux/$LINUX/base.sh sets the rest:
#   BASE_SUITES          the suites of Debian that may have its source, best first
#   BASE_TESTED          the release on which the patches apply exactly
#   BASE_REPLACED        the upstream files that one of ours replaces
#   BASE_PACKAGES        the lists of scripts/dependencies that its perf needs
#   BASE_PERF_OPTIONS    make options of every perf, and BASE_CROSS_OPTIONS those of another machine's
#   BASE_KERNEL_OPTIONS  what the lab's kernel needs besides tools/lab/alpha/kernel.config

BASES=()
for base in "$ROOT"/scripts/patches/linux/*/base.sh; do
	base=${base%/*}
	BASES+=("${base##*/}")
done
KNOWN_BASES=${BASES[*]} KNOWN_BASES=${KNOWN_BASES// / or }

is_base() { [[ " ${BASES[*]} " == *" $1 "* ]]; }

# linux_version TREE: such as 6.12.122.
linux_version() { sed -n 's/^\(VERSION\|PATCHLEVEL\|SUBLEVEL\) = //p' "$1/Makefile" | paste -sd.; }

[[ -z ${LINUX:-} ]] || is_base "$LINUX" || die "LINUX=$LINUX is no base of perf-extras; choose $KNOWN_BASES"
LINUX_SOURCE=$(chosen_source LINUX_SRC) || exit
base=
[[ -z $LINUX_SOURCE || ! -f $LINUX_SOURCE/Makefile ]] || base=$(linux_version "$LINUX_SOURCE" | cut -d. -f1,2)
if is_base "$base" && [[ ${LINUX:=$base} != "$base" ]]; then
	[[ -z ${LINUX_SRC:-} ]] || die "LINUX_SRC=$LINUX_SOURCE is Linux $base, but LINUX=$LINUX"
	# The tree was named in an earlier run, for the other base.
	LINUX_SOURCE=
fi
export LINUX=${LINUX:-6.12}
# shellcheck source=scripts/patches/linux/6.12/base.sh
. "$ROOT/scripts/patches/linux/$LINUX/base.sh"
