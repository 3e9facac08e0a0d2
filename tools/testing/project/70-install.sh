# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# make install, and the perf that it leaves.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"

need installed-files
make_scratch
cd "$SCRATCH" || exit
export DESTDIR="$SCRATCH/a stage" PREFIX=/opt/local PERF_PAGER=cat HOME=$SCRATCH
prefix=$DESTDIR$PREFIX
PATH=$prefix/bin:$PATH
recording=$ROOT/tools/testing/vpa-dtl/sched.data

installs_beside_another_perf() {
	mkdir -p "$prefix"/{bin,share/man/man1}
	echo other | tee "$prefix"/{bin/perf,share/man/man1/perf-record.1}
	make -C "$ROOT" install
	make -C "$ROOT" install
	expect_equal "$(cat "$prefix"/{bin/perf,share/man/man1/perf-record.1} | xargs)" "other other"
	expect_match "$(perf-extras --exec-path)" "^$prefix/lib/perf-extras/"
}

has_features() {
	local options feature
	options=$(perf-extras version --build-options)
	expect_match "$options" '^ *perf-extras: [0-9]+\.[0-9]+$'
	for feature in libslang libdw-dwarf-unwind libtraceevent zstd libpython libnvme profileme sample-read vpa-dtl; do
		expect_match "$options" "^ *$feature: \[ on  \]"
	done
	expect_match "$(perf-extras test -v -F 'Demangle Rust' 'Demangle Java' 2>&1)" ': Ok$'
}

# The recording has tracepoints, and its truth file a row for each entry.
runs_python_scripts() {
	cat >count.py <<-'EOF'
		import Core
		seen = []
		def process_event(event): seen.append(event["ev_name"])
		def trace_end(): print("entries", seen.count("vpa-dtl"))
	EOF
	expect_match "$(PYTHONPATH=$(perf-extras --exec-path)/scripts/python/Perf-Trace-Util/lib/Perf/Trace \
		perf-extras script -i "$recording" -s count.py)" '^entries 364$'
	expect_match "$(perf-extras script --list)" '^ *flamegraph '
	expect_match "$(perf-extras script -i "$recording")" 'sched:sched_switch: .*(==>|next_comm)'
}

# Without frame pointers, only libdw can find the caller.
unwinds_and_demangles() {
	cat >work.cpp <<-'EOF'
		namespace job { [[gnu::noinline]] void spin() { for (volatile int i = 0; i < 50000000;) i = i + 1; } }
		int main() { job::spin(); }
	EOF
	g++ -O1 -g -fomit-frame-pointer work.cpp -o work
	perf-extras record -o perf.data -z -e cpu-clock:u -c 1000000 --call-graph dwarf,512 ./work
	expect_match "$(perf-extras report --header-only)" '^# compressed : Zstd'
	expect_match "$(perf-extras script -F ip,sym | xargs)" 'job::spin\(\) [0-9a-f]+ main '
}

finds_its_pages() {
	mkdir -p viewer
	# shellcheck disable=SC2016 # for the viewer
	printf '#!/bin/sh\ncat "${MANPATH%%%%:*}/man1/$1.1"\n' >viewer/man
	chmod +x viewer/man
	expect_match "$(PATH=$PWD/viewer:$PATH perf-extras help record)" 'read\\-values'
	ls "$prefix"/share/man/man1/perf-{extras,dtl,nvme,profileme,sample-read}.1
}

completes() {
	# shellcheck disable=SC2016 # for the completing shell
	expect_equal "$(bash -O extglob -c '. "$1"; COMP_WORDS=(perf-extras profi) COMP_CWORD=1
		$(complete -p perf-extras | sed "s/.*-F //"); echo ${COMPREPLY[*]}; complete -p perf 2>/dev/null' \
		bash "$prefix/share/bash-completion/completions/perf-extras")" profileme
}

uninstalls() {
	make -C "$ROOT" uninstall
	expect_equal "$(find "$prefix" ! -type d -printf '%P\n' | sort | xargs)" "bin/perf share/man/man1/perf-record.1"
	expect_refusal 'has put nothing in' make -C "$ROOT" uninstall
}

check "it installs under DESTDIR and PREFIX, beside another perf" installs_beside_another_perf
check "it has a distribution's features, and ours" has_features
check "it runs Python scripts and reads tracepoints" runs_python_scripts
if "$PERF" stat -e cpu-clock:u true &>/dev/null; then
	check "it compresses, unwinds with libdw and demangles C++" unwinds_and_demangles
else
	skip "it compresses, unwinds with libdw and demangles C++" "perf_event_open is refused"
fi
check "it finds its man pages" finds_its_pages
check "bash completes its commands" completes
check "a relative PREFIX under DESTDIR is refused" expect_refusal 'must be an absolute path' make -C "$ROOT" install PREFIX=usr
check "make uninstall removes just its files" uninstalls
