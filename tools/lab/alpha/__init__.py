# SPDX-License-Identifier: GPL-2.0
"""The emulated Alpha: QEMU's Clipper with the EV67 model, our kernel, perf and busybox."""

import contextlib
import os
import re
import tempfile

from ..build import need
from ..guest import share
from ..machine import Machine, Parser, fail, matching
from .build_id_cache import add_guests_files, add_to_cache


class Alpha(Machine):
    def add_options(self, parser: Parser) -> None:
        parser.add_argument("--cpu-type", metavar="ev67|ev6", type=matching("(?i)ev67?", "ev67 or ev6"), default="ev67",
                            help="the processor; an EV6 has no counters that Linux can use (ev67)")
        parser.add_argument("--host-time", dest="time", action="store_const", const="host",
                            help="use the host's clock and cores, not one nanosecond per instruction")
        parser.add_argument("--repeatable", dest="time", action="store_const", const="skip idle",
                            help="runs repeat in any case; this skips the time in which the guest is idle")
        parser.add_argument("--truth", metavar="FILE", dest="model", action="append", type="truth={}".format, default=[],
                            help="write the model's exact totals for each PC, as CSV")
        parser.add_argument("--model", metavar="NAME=VALUE", action="append", default=[],
                            help="a switch of the model (Documentation/ev67-model.md); may be repeated")
        parser.add_argument("--kernel", metavar="FILE", help="boot this vmlinux")
        parser.add_argument("--qemu", metavar="DIR", help="use the qemu-system-alpha and palcode/ of this build folder")

    def timing(self) -> list[str]:
        if self.options.time == "host":
            return []
        # While it waits for a key, a guest that skipped idle time would race through the hours.
        skip_idle = self.options.time == "skip idle" and not (os.isatty(0) and os.isatty(1))
        # With ioeventfd, a device would hear of a request when the host gets round to it.
        return ["-icount", f"shift=0,sleep={'off' if skip_idle else 'on'}", "-rtc", "clock=vm,base=2000-01-01",
                "-global", "virtio-9p-pci.ioeventfd=off", "-global", "virtio-serial-pci.ioeventfd=off"]

    def run(self) -> int:
        # The guest's build ID cache starts empty, so that runs repeat.
        with tempfile.TemporaryDirectory(prefix="perf-extras.") as self.guests_cache:
            status = super().run()
            with contextlib.suppress(OSError):
                add_guests_files(self.guests_cache)
        return status

    def qemu_command(self) -> list[str]:
        options = self.options
        built = need(*["alpha-qemu"] * (not options.qemu), *["alpha-kernel"] * (not options.kernel), "alpha-root")
        qemu = options.qemu or built["ALPHA_QEMU"]
        self.job.kernel = os.path.realpath(options.kernel or built["ALPHA_KERNEL"])
        if not os.access(f"{qemu}/qemu-system-alpha", os.X_OK):
            fail(f"{qemu} holds no qemu-system-alpha")
        if not os.path.isfile(self.job.kernel):
            fail(f"there is no kernel {options.kernel}")
        if not options.kernel:
            # The lab works without a home that it can write to, and two runs may add the kernel at once.
            with contextlib.suppress(OSError):
                add_to_cache(self.job.kernel)
        os.environ["EV67_MODEL"] = "\n".join(options.model)
        # The guest's random numbers follow the model's seed. The model itself refuses a bad one.
        *_, seed = "1", *re.findall(r"^seed=(\d{1,10})$", os.environ["EV67_MODEL"], re.MULTILINE)
        return [f"{qemu}/qemu-system-alpha", "-M", "clipper", "-cpu", options.cpu_type.lower(), "-m", "1G", *self.timing(),
                "-bios", f"{qemu}/palcode/palcode-clipper", "-kernel", self.job.kernel, "-initrd", built["ALPHA_INITRD"],
                "-append", f"console=ttyS0 LAB_SEED={seed}", *share("build-ids", self.guests_cache, writable=True)]
