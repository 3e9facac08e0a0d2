# SPDX-License-Identifier: GPL-2.0
"""Building what a test needs."""

import contextlib
from collections.abc import Callable
from pathlib import Path

import pytest

import lab.build

# conftest.py replaces this, so that a long build shows its progress while pytest captures output.
uncaptured: Callable[[], contextlib.AbstractContextManager[None]] = contextlib.nullcontext


def need(*components: str) -> dict[str, str]:
    """Builds components of scripts/build.d, and returns their variables: need("perf")["PERF"]."""
    with uncaptured():
        try:
            return lab.build.need(*components)
        except lab.build.BaseUnavailable as cause:
            pytest.skip(str(cause), allow_module_level=True)


def program(library: str, name: str) -> Path:
    """The helper program that is built from NAME_main.cpp among a library's tests."""
    return Path(need(f"programs:main:{library}")["PROGRAMS"], "main", library, name)
