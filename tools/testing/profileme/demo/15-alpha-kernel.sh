# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Starts the Alpha kernel's build, on the CPU time that the next parts leave idle.
# The first part that needs the kernel waits for it, or builds it again to show why it failed.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../../scripts/lib/common.sh"

# These may ask for a password, or change the tree that the next parts read.
need alpha-tools kernel-tree
# The shell would have it ignore Ctrl-C.
env --default-signal=INT nice "$ROOT/scripts/build" alpha-kernel >/dev/null 2>&1 &
