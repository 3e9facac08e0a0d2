/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf refuses a recording that belongs to another user. So that it takes its
 * own from the shared folder, the files of whoever runs QEMU can be shown as
 * those of the guest's user.
 */
#ifndef LAB_QEMU_OWNER_H
#define LAB_QEMU_OWNER_H

#include <stdlib.h>
#include <unistd.h>

static inline uid_t owner_in_guest(uid_t owner)
{
	const char *shown = getenv("LAB_OWNER");

	return shown && owner == geteuid() ? strtoul(shown, NULL, 10) : owner;
}

/* For a program that copies a file's owner, as xz and cp -p do. */
static inline uid_t owner_on_host(uid_t owner)
{
	return owner == owner_in_guest(geteuid()) ? geteuid() : owner;
}

#endif /* LAB_QEMU_OWNER_H */
