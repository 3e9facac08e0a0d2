# SPDX-License-Identifier: GPL-2.0
"""The Debian packages, unpacked and run away from the checkout and the cache."""

import re
import shutil
from pathlib import Path

import pytest

from support import ROOT, run

pytestmark = pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt")


@pytest.fixture(scope="module")
def packages():
    paths = [ROOT / line for line in run(ROOT / "scripts/deb").out.splitlines()]
    for path in paths:
        run("dpkg-deb", "-x", path, "root")
    return paths


def test_lintian_finds_no_error(packages):
    # lintian is slow, so it is a step of the build, which passes over packages that it has seen.
    run("bash", "-c", '. "$0"; step "$WORK/lintian" lintian "$(cat "$@" | digest)" lintian --allow-root --fail-on error "$@"',
        ROOT / "scripts/lib/common.sh", *packages)


def test_no_file_has_the_name_of_one_of_linux_perf(packages):
    files = run("find", "root", "!", "-type", "d", "-printf", r"%P\n").out.splitlines()
    assert sorted(file for file in files if not re.search(r"/perf-extras(-lab)?(/|\.1\.gz$|$)", file)) == [
        "usr/lib/systemd/system/perf-extras-nvme.service",
        *(f"usr/share/man/man1/perf-{page}.1.gz" for page in ("dtl", "nvme", "profileme", "sample-read", "timeline"))]


def test_it_has_the_alert_rules_and_no_script_that_could_enable_the_unit(packages):
    assert Path("root/usr/share/perf-extras/nvme-alerts.yml").is_file()
    run("dpkg-deb", "--control", packages[0], "control")
    assert sorted(path.name for path in Path("control").iterdir()) == ["control", "md5sums"]


def test_the_dependencies_are_named(packages):
    libraries = "libdw1 libelf1 libnvme1 libpython3 libslang2 libtraceevent1 libzstd1".split()
    run("dpkg-deb", "-f", packages[0], "Depends").says(*(f"(^|, ){library}" for library in libraries))
    run("dpkg-deb", "-f", packages[1], "Depends").says("libglib2")


def test_the_lab_records_and_perf_extras_reports(packages, folder, monkeypatch):
    home = folder / "a home"
    home.mkdir()
    monkeypatch.chdir(home)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", f"{folder}/root/usr/bin:/usr/bin:/bin")
    for name in "PERFX_CACHE", "XDG_CACHE_HOME":
        monkeypatch.delenv(name, raising=False)
    Path("words").write_text(run("seq", 20000).out)
    run(*"perf-extras-lab alpha -- perf --buildid-dir symbols record -e cycles:p sort -r words -o sorted".split())
    run(*"perf-extras --buildid-dir symbols report --stdio --sort mem,sym".split()).says("(?i)load.*compare_keys")
    run("perf-extras-lab", "alpha", "--help").says("^usage: perf-extras-lab alpha")
    assert not Path(".cache").exists()
