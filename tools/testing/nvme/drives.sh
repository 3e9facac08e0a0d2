# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Drives for the NVMe tests, demo and benchmarks.

NVME_LAB_NEEDS="Debian on x86-64, as it runs this machine's programs on Debian's kernel"
nvme_lab_runs_here() { have_apt && [[ $(uname -m) == x86_64 ]]; }

# Builds what plug_in needs. Call make_scratch first.
prepare_fakes() {
	need perf programs
	build_programs main nvme
	FAKE_KERNEL=$PROGRAMS/main/nvme/fake-kernel.so
}

# plug_in SCRIPTS: sets FAKES to the words that run a program on these fake drives; the scripts are
# those of testing/fake_drive.hpp, separated by ';'. Each command sent is a line of $SENT.
plug_in() {
	local sysfs
	sysfs=$(mktemp -d "$SCRATCH/sys.XXXXXX")
	ln -s /sys/{bus,devices,fs,kernel} "$sysfs"
	SENT=$sysfs/sent
	: >"$SENT"
	FAKES=(env "SYSFS_PATH=$sysfs" "FAKE_NVME=$1" "FAKE_NVME_TRACE=$SENT" "LD_PRELOAD=$FAKE_KERNEL")
}
