# SPDX-License-Identifier: GPL-2.0
"""perf nvme on Linux's own driver and QEMU's drives, with a filesystem. One boot runs all the commands."""

import json
import platform
import shutil

import pytest

from nvme_prometheus import promtool, samples
from nvme_support import require_libnvme
from support import need, run_each

MIB = 1 << 20
INSERTS = "create table t(a);" + "insert into t values(randomblob(100000));" * 20
# The controller's own disk. Under multipath that is its path, nvme0c0n1.
DISK = "$(basename /sys/class/nvme/nvme0/nvme0*n1)"
COMMANDS = {
    # The drive has never been written to. top's tables begin before the work and end after it, so they add up to
    # iostat's totals since the boot, on however slow a machine.
    "sqlite": f"""set -e
        await() {{ goal=$(($(wc -l </tmp/lab-top) + 2)); until [ $(wc -l </tmp/lab-top) -ge $goal ]; do sleep 0.1; done; }}
        : >/tmp/lab-top; perf nvme top --json -I 300 /dev/nvme0n1 >/tmp/lab-top &
        await; mkfs.ext4 -q -E nodiscard -J size=4 /dev/nvme0n1 64M; mount /dev/nvme0n1 /mnt
        sqlite3 /mnt/db '{INSERTS}'
        umount /mnt; await; kill $!; cat /tmp/lab-top""",
    "iostat": f"iostat -dk -o JSON {DISK}",
    "iostat -x": f"iostat -dkx -o JSON {DISK}",
    "mounted again": "mount -r /dev/nvme0n1 /mnt && sqlite3 -readonly /mnt/db 'select sum(length(a)) from t'",
    # The capabilities are those of the systemd unit. A drive may be late on a busy host, so the export is repeated.
    "export": """dd if=/dev/zero of=/dev/nvme1n1 bs=1M count=40 oflag=direct status=none
        install -d -o 1000 /tmp/lab-collector; file=/tmp/lab-collector/a.prom
        setpriv --bounding-set -all,+sys_admin,+dac_override perf nvme export -I 300 -o $file --ocp &
        until cp $file /tmp/lab-a 2>/dev/null && grep -q ocp_media /tmp/lab-a &&
            [ $(grep -c '^perf_nvme_up.* 1$' /tmp/lab-a) = 2 ]
        do sleep 0.1; done
        kill $!; cat /tmp/lab-a""",
    "user": "cp $(command -v perf) /tmp/lab-perf && cd / && setpriv --reuid 1000 --regid 1000 --clear-groups sh -c "
            "'/tmp/lab-perf nvme top --json -I 300 nvme0 | grep -m 1 \"answered.: true\"'",
}


@pytest.fixture(scope="module")
def output():
    if not shutil.which("apt-get") or platform.machine() != "x86_64":
        pytest.skip("the guest needs Debian on x86-64, as it runs this machine's programs on Debian's kernel")
    require_libnvme()
    need("packages:nvme-tests")
    results = run_each("nvme", COMMANDS)
    return lambda name: results[name].succeeded().out


def test_under_sqlite_top_agrees_with_iostat(output):
    rows = [json.loads(line)["drives"][0] for line in output("sqlite").splitlines()]
    writes = sum(row["write_iops"] * row["seconds"] for row in rows)
    kilobytes = sum(row["write_bytes_per_second"] * row["seconds"] for row in rows) / 1024
    milliseconds = sum((row["write_latency_seconds"] or 0) * row["write_iops"] * row["seconds"] for row in rows) * 1000
    (totals,), (means,) = (json.loads(output(name))["sysstat"]["hosts"][0]["statistics"][0]["disk"]
                           for name in ("iostat", "iostat -x"))
    assert kilobytes == pytest.approx(totals["kB_wrtn"], abs=1) and kilobytes > 20 * 100000 / 1024
    # iostat prints two decimal places.
    assert kilobytes / writes == pytest.approx(means["wareq-sz"], abs=0.0051)
    assert milliseconds / writes == pytest.approx(means["w_await"], abs=0.0051)


def test_the_filesystem_keeps_its_data(output):
    assert output("mounted again") == "2000000\n"


def test_the_export_has_the_known_bytes_written(output):
    text = output("export")
    assert promtool("check", "metrics", stdin=text.encode()).text == ""
    # nvme1 has multipath, where the kernel counts each request twice.
    assert samples(text, "block_written_bytes_total")["nvme1"] == 40 * MIB
    # 40 MiB is 81.92 data units, and the drive rounds up.
    assert samples(text, "written_bytes_total")["nvme1"] == 82 * 512_000
    assert samples(text, "ocp_media_written_bytes_total")["nvme1"] == 40 * MIB


def test_an_ordinary_user_gets_rates_and_temperatures_but_no_health(output):
    (drive,) = json.loads(output("user"))["drives"]
    # QEMU's drives are at 323 K, and warn at 343 K.
    assert (drive["temperature_celsius"], drive["warning_temperature_celsius"], drive["write_iops"]) == (49.85, 69.85, 0)
    assert (drive["wear_percent"], drive["health_known"]) == (None, False)
    assert "CAP_SYS_ADMIN" in drive["notes"][0]
