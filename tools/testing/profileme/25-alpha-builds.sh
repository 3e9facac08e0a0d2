# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Our kernel code in each configuration, under W=1 and sparse. VMLINUX=1 links whole kernels too.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/../../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/tap.sh
. "$ROOT/scripts/lib/tap.sh"
# shellcheck source=scripts/lib/kernel.sh
. "$ROOT/scripts/lib/kernel.sh"

install_packages lint
need alpha-tools linux-tree

build_variant() {
	afresh_if_changed "$LINUX_UPSTREAM_KEY"
	printf '%s\n' "$@" >variant.config
	grep -v -e "$(sed 's/=n$/=/' variant.config)" "$ROOT/tools/lab/alpha/kernel.config" >rest.config
	configure_kernel rest.config variant.config
	kbuild arch/alpha/kernel/entry.o ${VMLINUX:+vmlinux}
	grep -qx CONFIG_PERF_EVENTS=y .config || return 0
	rm -f arch/alpha/perf/*.o
	kbuild W=1 C=2 arch/alpha/perf/ 2>&1 | tee checked
	grep -q 'CHECK.*arch/alpha/perf/' checked
	! grep -E '(arch/alpha/perf/|asm/perf_|alpha_profileme).*: (warning|error)' checked
}

builds() {
	step "$WORK/alpha-build-$1" "Checking the kernel's build: $1" \
		"$(kernel_sources_key) $(fingerprint tools/testing/profileme/25-alpha-builds.sh tools/lab/alpha/kernel.config) ${VMLINUX:-}" \
		build_variant "${@:2}"
}

# On i386 a 64-bit field is 4-aligned already, and the attribute "packed" would be an error.
header_builds() {
	gcc -m32 -Wall -Wpacked -Werror -fsyntax-only -I"/usr/include/$(gcc -print-multiarch)" \
		-include "$ROOT/include/uapi/linux/alpha_profileme.h" -x c - \
		<<<'_Static_assert(sizeof(struct alpha_profileme_sample) == 28 && _Alignof(__u64) == 4, "");'
}

check "SMP" builds smp CONFIG_SMP=y
check "uniprocessor" builds up CONFIG_SMP=n CONFIG_NR_CPUS=n
check "ALPHA_PROFILEME=n" builds off CONFIG_ALPHA_PROFILEME=n
check "PERF_EVENTS=n" builds no-perf CONFIG_PERF_EVENTS=n CONFIG_ALPHA_PROFILEME=n
if [[ $(uname -m) == x86_64 ]]; then
	check pitfall_28_the_header_builds_under_wpacked header_builds
else
	skip pitfall_28_the_header_builds_under_wpacked "needs an x86 compiler"
fi
check "each mutant still applies" "$ROOT/scripts/mutants" --check
