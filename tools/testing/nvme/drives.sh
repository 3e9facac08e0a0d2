# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Drives for the NVMe demo and benchmark.

NVME_LAB_NEEDS="Debian on x86-64, as it runs this machine's programs on Debian's kernel"
nvme_lab_runs_here() { have_apt && [[ $(uname -m) == x86_64 ]]; }
