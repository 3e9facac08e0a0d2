# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# packages:LIST...: the Debian packages of these lists in scripts/dependencies.

build_packages() { install_packages "$@"; }
