# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# ALPHA_CROSS: the prefix of the Alpha compiler, which is empty on an Alpha.

if [[ $(uname -m) == alpha ]]; then
	install_packages perf kernel
	ALPHA_CROSS=${ALPHA_CROSS:-}
else
	install_packages perf kernel alpha
	ALPHA_CROSS=${ALPHA_CROSS:-alpha-linux-gnu-}
fi
command -v "${ALPHA_CROSS}g++" >/dev/null ||
	die "${ALPHA_CROSS}g++ is missing: install an Alpha cross compiler, and set ALPHA_CROSS to its prefix"
