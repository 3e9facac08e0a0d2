# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# make series. BUILD=1 also builds perf and an Alpha kernel from the result, with Linux's makefiles alone.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"

need linux-tree
make_scratch
"$ROOT/scripts/series" >&2
mails=("$ROOT"/build/series/*.patch)
mkdir "$SCRATCH/linux"
cd "$SCRATCH/linux" || exit
export GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@example.org} GIT_CONFIG_GLOBAL=/dev/null

# Committing all of Linux would take minutes, so git is told only of the files that the mails change.
applies() {
	if [[ ${BUILD:-} ]]; then
		cp -a "$LINUX_UPSTREAM/." .
	else
		patched_files "${mails[@]}" | copy_existing "$LINUX_UPSTREAM"
	fi
	git init -q
	patched_files "${mails[@]}" | git update-index --add --remove --stdin
	git commit -qm Linux
	git am --whitespace=error "${mails[@]}"
}

is_the_tree_that_we_test() {
	git ls-files | grep -v '^Documentation/' | while read -r file; do cmp "$file" "$LINUX_TREE/$file"; done
	expect_equal "$(git ls-files | sort | comm -13 - "$WORK/linux/laid" |
		grep -Ev '^tools/(ev67|testing/vpa-dtl)/|/(call-tree|alpha-unwind|perfx/.*/testing)/|_(test|main|fuzz)\.cpp$|programs\.mk$|__pycache__')" ""
}

builds_perf() {
	mkdir ../perf
	make -C tools/perf -j"$JOBS" O="$SCRATCH/perf" PYTHON="$PYTHON" NO_{LIBBPF,LIBLLVM,JVMTI,LIBPERL,SHELLCHECK}=1
	../perf/perf check feature profileme,libnvme
}

builds_the_kernel() {
	local kbuild=(make -j"$JOBS" O="$SCRATCH/kernel" ARCH=alpha CROSS_COMPILE="$ALPHA_CROSS")
	"${kbuild[@]}" KCONFIG_ALLCONFIG="$ROOT/scripts/lab.d/alpha/kernel.config" allnoconfig
	"${kbuild[@]}" vmlinux
	mkdir ../selftests
	make -C tools/testing/selftests/alpha -j"$JOBS" OUTPUT="$SCRATCH/selftests" ARCH=alpha CROSS_COMPILE="$ALPHA_CROSS"
	cd ../selftests
	"$ROOT/scripts/lab" alpha --repeatable --kernel ../kernel/vmlinux -- ./interface
}

check "git am applies the mails to Linux" applies
check "they give the tree that the other suites test" is_the_tree_that_we_test
[[ ${BUILD:-} ]] || exit 0
need alpha-tools
check "that tree builds perf" builds_perf
check "that tree builds a kernel that passes a kselftest" builds_the_kernel
