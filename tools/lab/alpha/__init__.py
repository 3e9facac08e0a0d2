# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The emulated Alpha: QEMU's Clipper with the EV67 model, our kernel, perf and busybox.

GUEST_HELP="  --cpu-type ev67|ev6   the processor; an EV6 has no counters that Linux can use (ev67)
  --host-time           use the host's clock and cores, not one nanosecond per instruction
  --repeatable          runs repeat in any case; this skips the time in which the guest is idle
  --truth FILE          write the model's exact totals for each PC, as CSV
  --model NAME=VALUE    a switch of the model (Documentation/ev67-model.md); may be repeated
  --kernel FILE         boot this vmlinux
  --qemu DIR            use the qemu-system-alpha and palcode/ of this build folder"

cpu_type=ev67 counted=1 sleep=on seed=1 model=() kernel='' qemu=''

guest_option() {
	case $1 in
	--cpu-type) lab_value '[eE][vV]67?' 'ev67 or ev6' && cpu_type=${VALUE,,} ;;
	--host-time) counted='' ;;
	--repeatable) counted=1 sleep=off ;;
	--truth) lab_value && model+=("truth=$VALUE") ;;
	--model) lab_value && model+=("$VALUE") ;;
	--kernel) lab_value && kernel=$VALUE ;;
	--qemu) lab_value && qemu=$VALUE ;;
	*) return 1 ;;
	esac
}

lab_parse "$@"
[[ -n $qemu ]] || need alpha-qemu
[[ -n $kernel ]] || need alpha-kernel
need alpha-root
qemu=${qemu:-$ALPHA_QEMU}
[[ -x $qemu/qemu-system-alpha ]] || die "$qemu holds no qemu-system-alpha"
LAB_KERNEL=$(realpath -eq -- "${kernel:-$ALPHA_KERNEL}") || die "there is no kernel $kernel"
[[ -n $kernel ]] || "$PYTHON" -IS "$ROOT/scripts/lab.d/alpha/cache_kernel.py" "$LAB_KERNEL"

# The guest's random numbers follow the model's seed. The model itself refuses a bad one.
for switch in "${model[@]}"; do
	[[ ! $switch =~ ^seed=([0-9]{1,10})$ ]] || seed=${BASH_REMATCH[1]}
done
# While it waits for a key, a guest that skipped idle time would race through the hours.
[[ ! -t 0 || ! -t 1 ]] || sleep=on
timing=()
# With ioeventfd, a device would hear of a request when the host gets round to it.
[[ -z $counted ]] || timing=(-icount "shift=0,sleep=$sleep" -rtc 'clock=vm,base=2000-01-01'
	-global virtio-9p-pci.ioeventfd=off -global virtio-serial-pci.ioeventfd=off)

EV67_MODEL=$(printf '%s\n' "${model[@]}") lab_run "$qemu/qemu-system-alpha" -M clipper -cpu "$cpu_type" -m 1G \
	"${timing[@]}" -bios "$qemu/palcode/palcode-clipper" -kernel "$LAB_KERNEL" \
	-initrd "$ALPHA_INITRD" -append "console=ttyS0 LAB_SEED=$seed"
