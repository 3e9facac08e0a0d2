# SPDX-License-Identifier: GPL-2.0
"""Puts the guest's kernel in this machine's build ID cache, as perf
buildid-cache would. perf then finds it for any recording that the guest makes."""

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


def add_to_cache(kernel: str) -> None:
    cache = os.path.expanduser("~/.debug")
    build_id = read_build_id(kernel)
    link = f"{cache}/.build-id/{build_id[:2]}/{build_id[2:]}"
    if os.path.exists(link):
        return
    entry = f"perf-extras-lab/vmlinux/{build_id}"
    os.makedirs(f"{cache}/{entry}", exist_ok=True)
    os.makedirs(os.path.dirname(link), exist_ok=True)
    # A symbolic link would not outlast the next build of the kernel, as recordings do.
    unfinished = f"{cache}/{entry}/elf.{os.getpid()}"
    try:
        os.link(kernel, unfinished)
    except OSError:
        import shutil  # Most runs return above, and this import would slow each of them.
        shutil.copyfile(kernel, unfinished)
    os.rename(unfinished, f"{cache}/{entry}/elf")
    os.symlink(f"../../{entry}", link)
