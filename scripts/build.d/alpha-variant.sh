# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# build_alpha_variant NAME OPTION...: compiles our kernel code with these options changed, under W=1 and
# sparse, and sets ALPHA_VARIANT_OUTPUT to the file of what they said. VMLINUX=1 links the kernel too.

install_packages lint
need alpha-tools kernel-tree

make_variant() {
	afresh_if_changed "$LINUX_UPSTREAM_KEY"
	printf '%s\n' "$@" >variant.config
	grep -v -e "$(sed 's/=n$/=/' variant.config)" "$ROOT/tools/lab/alpha/kernel.config" >rest.config
	configure_kernel rest.config variant.config
	kbuild arch/alpha/kernel/entry.o ${VMLINUX:+vmlinux}
	: >checked
	grep -qx CONFIG_PERF_EVENTS=y .config || return 0
	rm -f arch/alpha/perf/*.o
	kbuild W=1 C=2 arch/alpha/perf/ 2>&1 | tee checked
}

build_alpha_variant() {
	step "$WORK/alpha-build-$1" "Checking the kernel's build: $1" \
		"$KERNEL_SOURCES_KEY $(fingerprint scripts/build.d/alpha-variant.sh tools/lab/alpha/kernel.config) $* ${VMLINUX:-}" \
		make_variant "${@:2}"
	ALPHA_VARIANT_OUTPUT=$WORK/alpha-build-$1/checked
}
