# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# ALPHA_CROSS: the prefix of the Alpha compiler.

install_packages perf alpha
ALPHA_CROSS=${ALPHA_CROSS:-alpha-linux-gnu-}
command -v "${ALPHA_CROSS}g++" >/dev/null ||
	die "${ALPHA_CROSS}g++ is missing: install an Alpha cross compiler, and set ALPHA_CROSS to its prefix"
