# SPDX-License-Identifier: GPL-2.0
"""Puts the guest's kernel, and the files that its perf has kept, in this machine's build ID cache,
as perf buildid-cache would. perf then finds them for any recording that the guest makes."""

import mmap
import os
import struct

ID_BYTES = 20
NT_GNU_BUILD_ID = 3
NOTE_HEADER = struct.pack("<3I4s", 4, ID_BYTES, NT_GNU_BUILD_ID, b"GNU")


def read_build_id(kernel: str) -> str:
    with open(kernel, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as image:
        image.seek(image.find(NOTE_HEADER) + len(NOTE_HEADER))
        return image.read(ID_BYTES).hex()


def link_of(cache: str, build_id: str) -> str:
    return f"{cache}/.build-id/{build_id[:2]}/{build_id[2:]}"


def add_entry(entry: str, build_id: str, files: dict[str, str]) -> None:
    """Makes `entry`, a folder in the cache, hold these files under these names, and stand for the build ID."""
    cache = os.path.expanduser("~/.debug")
    link = link_of(cache, build_id)
    if os.path.exists(f"{link}/elf"):
        return
    os.makedirs(f"{cache}/{entry}", exist_ok=True)
    os.makedirs(os.path.dirname(link), exist_ok=True)
    unfinished = f"{cache}/{entry}/new.{os.getpid()}"
    for name, source in files.items():
        # A symbolic link would not outlast the next build of the kernel, as recordings do.
        try:
            os.link(source, unfinished)
        except OSError:
            import shutil  # Most runs return above, and this import would slow each of them.
            shutil.copyfile(source, unfinished)
        os.rename(unfinished, f"{cache}/{entry}/{name}")
    # This may replace an entry that has only a kernel's symbols.
    os.symlink(f"../../{entry}", unfinished)
    os.rename(unfinished, link)


def add_to_cache(kernel: str) -> None:
    build_id = read_build_id(kernel)
    add_entry(f"perf-extras-lab/vmlinux/{build_id}", build_id, {"elf": kernel})


def add_guests_files(guests_cache: str) -> None:
    """perf links a build ID to its folder once that is complete. The walk follows no link of the guest's."""
    for folder, _, names in os.walk(guests_cache):
        build_id = os.path.basename(folder)
        files = {name: f"{folder}/{name}" for name in names if not os.path.islink(f"{folder}/{name}")}
        if files and os.path.islink(link_of(guests_cache, build_id)):
            add_entry(os.path.relpath(folder, guests_cache), build_id, files)
