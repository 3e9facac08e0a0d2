# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Recording call chains on the Alpha, and grading them on this machine.

need perf alpha-call-tree alpha-qemu alpha-kernel alpha-root
CHAIN_TOOLS=$ROOT/tools/testing/alpha-unwind

# Makes the current folder one that in_guest can run ./call-tree and the cases in.
copy_call_tree() { cp "$ALPHA_CALL_TREE"/* .; }

# in_guest ev6|ev67 SCRIPT [LAB OPTION...]: sampling is not throttled, and perf keeps symbols in ./symbols.
in_guest() {
	# shellcheck disable=SC2016 # for the guest's shell
	"$ROOT/scripts/lab" alpha --repeatable --cpus 1 --cpu-type "$1" "${@:3}" -- \
		sh -ec 'echo 1000000 >/proc/sys/kernel/perf_event_max_sample_rate
		echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
		perf() { command perf --buildid-dir "$PWD/symbols" "$@"; }; '"$2"
}

# host_perf COMMAND FILE [OPTION...]: reads a recording that in_guest made.
host_perf() { "$ROOT/build/perf" --buildid-dir "$PWD/symbols" "$1" -i "$2" "${@:3}"; }

# grade_texts NAME.chains...: for each, "NAME: N samples, X% complete, Y% cut, Z% wrong", and then
# its commonest faults. The programs must be in the current folder.
grade_texts() {
	"$PYTHON" -B "$CHAIN_TOOLS/grade.py" --vmlinux "$ALPHA_KERNEL" --files . --files "$ALPHA_ROOT/lib" "$@"
}

# grade_chains NAME.data...: likewise, for recordings.
grade_chains() {
	local file
	for file; do
		host_perf script "$file" -F ip,dso,dsoff >"${file%.data}.chains"
	done
	grade_texts "${@/%.data/.chains}"
}

# has_grades NAME COMPLETE: in the file "grades", at least that percentage of NAME's chains is
# complete, and at most 0.2% is wrong. With 1000 samples or more, one wrong chain cannot fail it.
has_grades() {
	grep "^$1: " grades |
		awk -v least="$2" '{ print } NR == 1 { good = $2 >= 1000 && $4 + 0 >= least && $8 + 0 <= 0.2 }
			END { exit !good }'
}
