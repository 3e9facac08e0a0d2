# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The linters, on our own files. LINT_PATHS="PATH..." narrows them. sparse runs with the Alpha builds.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"

install_packages lint unit
need linux-tree
cd "$ROOT" || exit
read -ra paths <<<"${LINT_PATHS:-.ci arch include scripts tools}"
export PASSED=$CACHE/lint LINUX_TREE
mkdir -p "$PASSED"
touch "$PASSED".{lock,log}

# files TEST...: fails if the whole tree has none, lest a linter pass for want of input.
files() { find "${paths[@]}" -type f \( "$@" \) -print | sort | grep . || [[ ${LINT_PATHS:-} ]]; }
shell_files() { files -name '*.sh' -o -exec awk 'NR == 1 { exit !/^#!.*sh$/ }' {} \; ; }

# once DIGEST COMMAND...: the slow linters skip an input that they have passed before.
once() {
	local mark
	mark=$PASSED/$(sha256sum <<<"$*" | cut -c1-32)
	[[ -f $mark ]] || { "${@:2}" && touch "$mark"; }
}

tidy() {
	local library=${1#tools/} flags inputs
	library=${library#lib/perfx/}
	read -ra flags < <(make -rs -f scripts/programs.mk O=/dev/null "flags-${library%%/*}" | sed "s|$PWD/||g")
	inputs=$(g++ "${flags[@]}" -MM "$1" | tr -d '\134' | cut -d: -f2 | xargs cat .clang-tidy | sha256sum)
	once "$inputs $(clang-tidy --version | head -n 1)" clang-tidy --quiet "$1" -- "${flags[@]}"
}

checkpatch() {
	# Without the tree's typedefs, and with user space's conventions, these are false alarms.
	local ignore=FILE_PATH_CHANGES
	[[ $1 != tools/* ]] || ignore+=$(printf ',%s' PREFER_KERNEL_TYPES VOLATILE PREFER_DEFINED_ATTRIBUTE_MACRO \
		CAMELCASE BIT_MACRO MACRO_ARG_REUSE USE_NEGATIVE_ERRNO)
	# A workload's stores must not be optimised away.
	[[ $1 != scripts/test.d/* ]] || ignore+=,VOLATILE
	PATH=$LINUX_TREE/scripts:$PATH once "$(sha256sum <"$1")" \
		checkpatch.pl --no-tree --strict --quiet --show-types --ignore "$ignore" --file "$1"
}

export -f once tidy checkpatch
each() { xargs -r -P "$JOBS" -n 1 bash -c "$1 \"\$0\""; }

# Its versions disagree, and Debian 12 and 13 both have this one.
lint_format() { files -name '*.cpp' -o -name '*.hpp' | xargs -r clang-format-19 --dry-run --Werror; }
lint_tidy() { files -name '*.cpp' | each tidy; }
lint_checkpatch() { files -name '*.[ch]' | each checkpatch; }
lint_shell() { shell_files | xargs -r -P "$JOBS" -n 16 shellcheck -x; }
lint_python() {
	files -name '*.py' ! -path '*/tests/*' ! -path 'scripts/test.d/*' |
		xargs -r -n 1 mypy --strict --cache-dir "$PASSED/mypy"
}

# finds LINTER FILE TEXT REGEX: the linter refuses a file of that text, for that reason.
finds() {
	local paths=(build/lint-faults/"$1")
	mkdir -p "${paths[0]}"
	printf '%b' "$3" >"${paths[0]}/$2"
	expect_refusal "$4" "$1"
}

each_finds_a_fault() {
	finds lint_format a.cpp 'int  a;\n' clang-format-violations
	finds lint_tidy a.cpp 'double half(int a) { return a / 2; }\n' bugprone-integer-division
	finds lint_checkpatch a.c 'int a; \n' TRAILING_WHITESPACE
	finds lint_shell a '#!/bin/sh\nif\n' SC10
	finds lint_python a.py 'def a(b): pass\n' no-untyped-def
}

check "each linter finds a planted fault" each_finds_a_fault
check clang-format lint_format
check clang-tidy lint_tidy
check checkpatch lint_checkpatch
check shellcheck lint_shell
check mypy lint_python
