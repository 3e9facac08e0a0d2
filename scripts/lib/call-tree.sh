# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Recording the known call tree on the Alpha, and grading its chains on this machine.

need perf alpha-call-tree alpha-qemu alpha-kernel alpha-root

# Makes the current folder one that in_guest can run ./call-tree in.
copy_call_tree() { cp "$ALPHA_CALL_TREE"/{call-tree,libcall-tree.so} .; }

# in_guest ev6|ev67 SCRIPT: on counted time, so that a run repeats. Its perf keeps symbols in ./symbols.
in_guest() {
	# shellcheck disable=SC2016 # for the guest's shell
	"$ROOT/scripts/lab" alpha --repeatable --cpus 1 --cpu-type "$1" -- \
		sh -ec 'perf() { command perf --buildid-dir "$PWD/symbols" "$@"; }; '"$2"
}

# host_perf COMMAND FILE [OPTION...]: reads a recording that in_guest made.
host_perf() { "$ROOT/build/perf" --buildid-dir "$PWD/symbols" "$1" -i "$2" "${@:3}"; }

# grade_chains FILE: "N samples: X% complete, Y% cut, Z% wrong", then the commonest faults.
grade_chains() {
	host_perf script "$1" -F ip,sym,dso |
		"$PYTHON" "$ROOT/tools/testing/selftests/alpha/call-tree/grade.py" "$ALPHA_KERNEL"
}
