// SPDX-License-Identifier: GPL-2.0
/*
 * call-tree user|system ROUNDS: a program of which every call chain is known,
 * with each kind of frame that GCC makes at -O2.
 */
#include <alloca.h>
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tree.h"

#define WORK	200

/* Makes the compiler keep a buffer or a value. */
#define USE(thing)	({ asm volatile("" : : "r" (thing) : "memory"); })

static FUNCTION long below_medium(long rounds) { return spin(rounds); }
static FUNCTION long below_large(long rounds) { return spin(rounds); }
static FUNCTION long below_alloca(long rounds) { return spin(rounds); }
static FUNCTION long below_recursion(long rounds) { return spin(rounds); }
static FUNCTION long callback(long rounds) { return spin(rounds); }
static FUNCTION long tail_called(long rounds) { return spin(rounds); }

static FUNCTION long medium_frame(long rounds)
{
	char buffer[20000];

	USE(buffer);
	return below_medium(rounds) + spin(rounds);
}

static FUNCTION long large_frame(long rounds)
{
	char buffer[300000];

	USE(buffer);
	return below_large(rounds) + spin(rounds);
}

static FUNCTION long inner_alloca(long rounds)
{
	char buffer[rounds];

	USE(buffer);
	return below_alloca(rounds) + spin(rounds);
}

static FUNCTION long outer_alloca(long rounds)
{
	USE(alloca(rounds * 100));
	return inner_alloca(rounds) + spin(rounds);
}

static FUNCTION long leaf_with_frame(long rounds)
{
	char buffer[100];

	USE(buffer);
	return spin(rounds);
}

/* These are little but prologue and epilogue. */
static FUNCTION long tiny_leaf(long value)
{
	return value + 1;
}

static FUNCTION long tiny_inner(long value)
{
	return tiny_leaf(value) ^ value;
}

static FUNCTION long tiny_outer(long value)
{
	return tiny_inner(value) ^ value;
}

static FUNCTION long many_calls(long rounds)
{
	long sum = 0;

	for (long i = 0; i < rounds / 2; i++)
		sum += tiny_outer(i);
	return sum;
}

static FUNCTION long dividing_leaf(long rounds)
{
	long sum = 0;

	for (long i = 1; i < rounds / 4; i++)
		sum += rounds / i;
	return sum;
}

static FUNCTION long tail_caller(long rounds)
{
	char buffer[64] = {};

	USE(buffer[spin(rounds) & 63]);
	return tail_called(rounds);
}

static FUNCTION long recursion(long rounds, int depth)
{
	long sum = depth ? recursion(rounds, depth - 1) : below_recursion(rounds);

	USE(sum);
	return sum + spin(rounds / 8);
}

static FUNCTION long user_work(long rounds)
{
	return medium_frame(rounds) + large_frame(rounds) + outer_alloca(rounds) +
	       leaf_with_frame(rounds) + many_calls(rounds) + dividing_leaf(rounds) +
	       tail_caller(rounds) + recursion(rounds, 5) + library_entry(callback, rounds);
}

/* The frame pointer has to be found behind the system call. */
static FUNCTION long reading(int fd, long bytes)
{
	return read(fd, alloca(bytes), bytes) + 1;
}

/* Most of these is entry and exit code. */
static FUNCTION long short_calls(void)
{
	long sum = 0;

	for (int i = 0; i < 8; i++)
		sum += getppid();
	return sum;
}

static FUNCTION long system_work(int fd)
{
	return reading(fd, 4096) + short_calls();
}

static FUNCTION __attribute__((noreturn)) void never_returns(int fd, long rounds)
{
	while (rounds--)
		USE(fd < 0 ? user_work(WORK) : system_work(fd));
	_exit(0);
}

int main(int argc, char **argv)
{
	if (argc != 3 || (strcmp(argv[1], "user") && strcmp(argv[1], "system")))
		errx(2, "usage: call-tree user|system ROUNDS");
	never_returns(strcmp(argv[1], "user") ? open("/dev/zero", O_RDONLY) : -1, atol(argv[2]));
}
