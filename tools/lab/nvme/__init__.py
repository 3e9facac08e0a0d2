# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# An x86-64 guest with this machine's programs, Debian's Linux 6.12 and QEMU's NVMe controllers.

GUEST_HELP="  --fabrics             add nvme2, a drive of Linux's own NVMe target, which has no thermometer
  --trace FILE          write each admin command that reaches QEMU's drives

The drives start empty, hold 4 GiB each, and are thrown away afterwards:
  nvme0 (serial PLAIN)  has the SMART, error and Endurance Group logs
  nvme1 (serial FULL)   also has Flexible Data Placement and the OCP log
The guest sees this machine's files, but only changes in the current folder last."

fabrics='' trace=()

guest_option() {
	case $1 in
	--fabrics) fabrics=1 ;;
	--trace)
		lab_value
		: >"$VALUE" || die "cannot write the trace to $VALUE"
		trace=(-trace pci_nvme_admin_cmd -trace pci_nvme_get_log -trace pci_nvme_err_req_status -D "$VALUE")
		;;
	*) return 1 ;;
	esac
}

lab_parse "$@"
need nvme-guest perf

disk=if=none,format=raw,file.driver=null-co,file.size=4G,file.read-zeroes=on,snapshot=on
# The guest's init binds the controllers in the order of their slots.
lab_run "${NVME_QEMU[@]}" -M q35 -accel tcg -cpu max -m 1G "${trace[@]}" \
	-kernel "$NVME_KERNEL" -initrd "$NVME_INITRD" \
	-append "console=ttyS0 loglevel=5 panic=-1 mitigations=off no_timer_check LAB_PERF=$PERF_OBJECTS/perf LAB_FABRICS=$fabrics" \
	-fsdev local,id=root,security_model=none,multidevs=remap,readonly=on,path=/ \
	-device virtio-9p-pci,fsdev=root,mount_tag=root \
	-drive "id=plain,$disk" -device nvme,addr=10,serial=PLAIN,drive=plain \
	-device nvme-subsys,id=subsystem,nqn=full,fdp=on,fdp.nruh=8 \
	-device nvme,addr=11,id=controller,serial=FULL,subsys=subsystem,ocp=on \
	-drive "id=full,$disk" -device nvme-ns,bus=controller,drive=full
