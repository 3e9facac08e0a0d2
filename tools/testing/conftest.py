# SPDX-License-Identifier: GPL-2.0
"""What every test gets: a folder to work in, a perf that ignores the user's settings, and the closing line."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")
import support.build  # noqa: E402


def pytest_configure(config):
    support.build.uncaptured = config.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled
    # The cache is found through HOME, which the tests change.
    os.environ.update(PERFX_CACHE=support.need()["CACHE"], PERF_CONFIG="/dev/null", PERF_PAGER="cat")


def pytest_unconfigure(config):
    reporter = config.pluginmanager.getplugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors, skipped = (len(reporter.stats.get(outcome, ()))
                                           for outcome in ("passed", "failed", "error", "skipped"))
        reporter.write_line(f"{passed} passed, {failed + errors} failed, {skipped} skipped")


@pytest.fixture(scope="module", autouse=True)
def folder(request):
    """The current folder of a file's tests and fixtures. It is their HOME too, for perf's cache of build ids.

    Its path is the same in every run of a checkout, since the path is part of what an Alpha guest executes.
    """
    path = Path(tempfile.gettempdir(), f"perf-extras-{Path(support.need()['WORK']).name}-{request.module.__name__}")
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir()
    failures = request.session.testsfailed
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(path)
        patch.setenv("HOME", str(path))
        yield path
    # After a failure, the files stay for a look.
    if request.session.testsfailed == failures:
        shutil.rmtree(path)


@pytest.fixture
def own_folder(tmp_path, monkeypatch):
    """An empty current folder for one test."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
