# SPDX-License-Identifier: GPL-2.0
"""The linters, on our own files. LINT_PATHS="PATH..." narrows them. sparse runs with the Alpha builds."""

import functools
import hashlib
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import ROOT, need, run

BUILD = need("packages:lint:unit", "linux-source", "cxx-tree")
PASSED = Path(BUILD["CACHE"], "lint")
# Without the tree's typedefs, and with user space's conventions, these are false alarms under tools/.
USER_SPACE = ",PREFER_KERNEL_TYPES,VOLATILE,PREFER_DEFINED_ATTRIBUTE_MACRO,CAMELCASE,BIT_MACRO,MACRO_ARG_REUSE,USE_NEGATIVE_ERRNO"
# The macros that make up for a base define functions, and drop the arguments that it lacks.
COMPAT = ",COMPLEX_MACRO,MACRO_ARG_UNUSED,MACRO_WITH_FLOW_CONTROL"


def lint(*command):
    # Our C++ includes a header of perf's, which the checkout lacks.
    return run(*command, cwd=ROOT, env={"CPATH": BUILD["CXX_TREE"] + "/tools", "MYPYPATH": "tools:tools/testing"}).out


def unless_passed(inputs, *command):
    """The slow linters skip inputs that they have passed before."""
    contents = b"".join((ROOT / path).read_bytes() for path in inputs)
    mark = PASSED / hashlib.sha256(contents + repr(command).replace(BUILD["LINUX_UPSTREAM"], "").encode()).hexdigest()[:32]
    if not mark.exists():
        lint(*command)
        mark.touch()


def in_parallel(linter, files):
    with ThreadPoolExecutor(int(BUILD["JOBS"])) as pool:
        failures = [future.exception() for future in [pool.submit(linter, file) for file in files]]
    assert not any(failures), "\n".join(str(failure) for failure in failures if failure)


@functools.cache
def compiler_flags(library):
    return lint("make", "-rs", "-f", "scripts/programs.mk", "O=/dev/null", f"flags-{library}").replace(f"{ROOT}/", "").split()


def clang_tidy(file):
    library = re.match(r"tools/(?:lib/perfx/|testing/)?([^/]+)", file)
    flags = compiler_flags(library[1] if library else "base")
    inputs = lint("g++", *flags, "-MM", file).replace("\\", "").partition(":")[2].split()
    unless_passed([".clang-tidy", "/etc/os-release", *inputs], "clang-tidy", "--quiet", file, "--", *flags)


def checkpatch(file):
    unless_passed([file], BUILD["LINUX_UPSTREAM"] + "/scripts/checkpatch.pl", "--no-tree", "--strict", "--quiet", "--show-types",
                  "--ignore", "FILE_PATH_CHANGES" + USER_SPACE * file.startswith("tools/") + COMPAT * file.endswith("/base.h"),
                  "--file", file)


def is_shell(path):
    with open(ROOT / path, "rb") as file:
        return path.endswith(".sh") or re.fullmatch(rb"#!.*sh\n", file.readline(80))


# For each linter: which files it takes, how it runs, and a file with a fault and what it must say of that.
LINTERS = {
    # The versions of clang-format disagree, and Debian 12 and 13 both have this one.
    "clang-format": (re.compile(r".*\.[ch]pp$").match, lambda files: lint("clang-format-19", "--dry-run", "--Werror", *files),
                     "a.cpp", "int  a;\n", "clang-format-violations"),
    "clang-tidy": (re.compile(r".*\.cpp$").match, functools.partial(in_parallel, clang_tidy),
                   "a.cpp", "double half(int a) { return a / 2; }\n", "bugprone-integer-division"),
    "checkpatch": (re.compile(r".*\.[ch]$").match, functools.partial(in_parallel, checkpatch),
                   "a.c", "int a; \n", "TRAILING_WHITESPACE"),
    "shellcheck": (is_shell, lambda files: lint("shellcheck", "-x", *files), "a", "#!/bin/sh\nif\n", "SC10"),
    "flake8": (re.compile(r".*\.py$").match, lambda files: lint(BUILD["PYTHON"], "-m", "flake8", *files),
               "a.py", "import os\n", "F401"),
    "mypy": (re.compile(r".*/(?!test_|conftest)[^/]*\.py$").match,
             lambda files: lint(BUILD["PYTHON"], "-m", "mypy", "--strict", "--cache-dir", PASSED / "mypy", *files),
             "a.py", "def a(b): pass\n", "no-untyped-def"),
}


def run_linter(name, paths):
    """Returns how many files it was given."""
    takes, check = LINTERS[name][:2]
    PASSED.mkdir(exist_ok=True)
    # "make clean-cache" knows our folders by these two files.
    for suffix in ".lock", ".log":
        PASSED.with_suffix(suffix).touch()
    files = sorted(filter(takes, lint("find", *paths, "-type", "f").splitlines()))
    if files:
        check(files)
    return len(files)


@pytest.mark.parametrize("name", LINTERS)
def test_the_linter_finds_a_planted_fault(name):
    file, text, complaint = LINTERS[name][2:]
    folder = Path("build/lint-faults", name)
    (ROOT / folder).mkdir(parents=True, exist_ok=True)
    (ROOT / folder / file).write_text(text)
    with pytest.raises(AssertionError, match=complaint):
        run_linter(name, [folder])


@pytest.mark.parametrize("name", LINTERS)
def test_the_linter_passes(name):
    narrowed = os.environ.get("LINT_PATHS", "").split()
    if not run_linter(name, narrowed or [".ci", "arch", "include", "scripts", "tools"]):
        assert narrowed, "the linter was given no file"
        pytest.skip("LINT_PATHS has no file for it")
