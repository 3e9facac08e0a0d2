// SPDX-License-Identifier: GPL-2.0
/* The part of the call tree that is a shared library. */
#include "tree.h"

static FUNCTION long library_static(long (*callback)(long), long rounds)
{
	return callback(rounds) + spin(rounds);
}

FUNCTION long library_entry(long (*callback)(long), long rounds)
{
	return library_static(callback, rounds) + spin(rounds);
}
