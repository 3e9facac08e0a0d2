# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The Debian packages, unpacked and run away from the checkout and the cache.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"

if ! have_apt; then
	skip "the Debian packages" "needs apt"
	exit
fi
make_scratch
"$ROOT/scripts/deb" | sed "s|^|$ROOT/|" >"$SCRATCH/list"
cd "$SCRATCH" || exit
mapfile -t packages <list
for package in "${packages[@]}"; do dpkg-deb -x "$package" root; done

passes_lintian() {
	step "$WORK/lintian" "Checking the packages with lintian" "$(cat "${packages[@]}" | digest)" \
		lintian --allow-root --fail-on error "${packages[@]}"
}

# Every file outside our own folders has a name that Debian's linux-perf does not use.
has_its_own_names() {
	expect_equal "$(find root ! -type d -printf '%P\n' | grep -Ev '/perf-extras(-lab)?(/|\.1\.gz$|$)' | sort | xargs)" \
		"$(echo usr/share/man/man1/perf-{dtl,nvme,profileme,sample-read}.1.gz)"
}

names_its_dependencies() {
	local depends
	depends=$(dpkg-deb -f "${packages[0]}" Depends | tr , '\n')
	for library in libdw1 libelf1 libnvme1 libpython3 libslang2 libtraceevent1 libzstd1; do
		expect_match "$depends" "^ *$library"
	done
	expect_match "$(dpkg-deb -f "${packages[1]}" Depends)" 'libglib2'
}

runs_the_main_job() {
	export HOME="$SCRATCH/a home" PATH=$SCRATCH/root/usr/bin:/usr/bin:/bin PERF_PAGER=cat
	unset PERFX_CACHE XDG_CACHE_HOME
	mkdir "$HOME"
	cd "$HOME"
	seq 20000 >words
	perf-extras-lab alpha --repeatable -- perf --buildid-dir symbols record -e cycles:p sort -r words -o sorted
	expect_match "$(perf-extras --buildid-dir symbols report --stdio --sort mem,sym)" '[Ll][Oo][Aa][Dd].*compare_keys|compare_keys.*[Ll][Oo][Aa][Dd]'
	expect_match "$(perf-extras-lab alpha --help)" '^usage: perf-extras-lab alpha'
	[[ ! -e .cache ]] || fail "the lab made a cache"
}

check "lintian finds no error" passes_lintian
check "no file has the name of one of linux-perf" has_its_own_names
check "the dependencies are named" names_its_dependencies
check "the lab records, and perf-extras reports" runs_the_main_job
