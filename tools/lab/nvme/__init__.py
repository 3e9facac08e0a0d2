# SPDX-License-Identifier: GPL-2.0
"""An x86-64 guest with this machine's programs, Debian's Linux 6.12 and QEMU's NVMe controllers."""

import argparse

from ..build import need
from ..machine import Machine, Parser, matching

DISK = "if=none,format=raw,file.driver=null-co,file.size=4G,file.read-zeroes=on,snapshot=on"
# The guest's init binds the controllers in the order of their slots.
DRIVES = f"""-drive id=plain,{DISK} -device nvme,addr=10,serial=PLAIN,drive=plain
    -device nvme-subsys,id=subsystem,nqn=full,fdp=on,fdp.nruh=8
    -device nvme,addr=11,id=controller,serial=FULL,subsys=subsystem,ocp=on
    -drive id=full,{DISK} -device nvme-ns,bus=controller,drive=full""".split()
TRACE = "-trace pci_nvme_admin_cmd -trace pci_nvme_get_log -trace pci_nvme_err_req_status -D".split()


def further_drive(number: int) -> list[str]:
    """A drive like nvme0. They share the slots after nvme1's, eight to each."""
    slot, function = divmod(number - 2, 8)
    return ["-drive", f"id=d{number},{DISK}", "-device",
            f"nvme,addr={0x12 + slot:x}.{function},multifunction=on,serial=PLAIN{number},drive=d{number}"]


class Nvme(Machine):
    notes = """The drives start empty, hold 4 GiB each, and are thrown away afterwards:
  nvme0 (serial PLAIN)  has the SMART, error and Endurance Group logs
  nvme1 (serial FULL)   also has Flexible Data Placement and the OCP log
To use a filesystem: mkfs.ext4 /dev/nvme0n1 && mount /dev/nvme0n1 /mnt
The guest sees this machine's files, but only changes in the current folder last.

"""

    def add_options(self, parser: Parser) -> None:
        parser.add_argument("--drives", metavar="N", type=matching(r"[2-9]|[1-5]\d|6[0-4]", "2 to 64"), default="2",
                            help="2 to 64 drives; those after nvme1 are like nvme0 (2)")
        parser.add_argument("--fabrics", action="store_const", const="1", default="",
                            help="add a last drive, of Linux's own NVMe target, which has no thermometer")
        parser.add_argument("--trace", metavar="FILE", type=argparse.FileType("w"),
                            help="write each admin command that reaches QEMU's drives")

    def qemu_command(self) -> list[str]:
        built = need("nvme-guest", "perf")
        # With many devices, QEMU can abort while one processor maps them and another runs in parallel.
        accelerator = "tcg" if self.options.drives == "2" else "tcg,thread=single"
        return [*built["NVME_QEMU"].splitlines(), "-M", "q35", "-accel", accelerator, "-cpu", "max", "-m", "1G",
                *([*TRACE, self.options.trace.name] if self.options.trace else []),
                "-kernel", built["NVME_KERNEL"], "-initrd", built["NVME_INITRD"],
                "-append", "console=ttyS0 loglevel=5 panic=-1 mitigations=off no_timer_check "
                f"LAB_PERF={built['PERF_OBJECTS']}/perf LAB_DRIVES={self.options.drives} LAB_FABRICS={self.options.fabrics}",
                "-fsdev", "local,id=root,security_model=none,multidevs=remap,readonly=on,path=/",
                "-device", "virtio-9p-pci,fsdev=root,mount_tag=root", *DRIVES,
                *(word for number in range(2, int(self.options.drives)) for word in further_drive(number))]
