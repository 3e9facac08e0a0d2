// SPDX-License-Identifier: GPL-2.0
/*
 * seed-random TEXT: makes the kernel's random numbers ready, from TEXT alone.
 *
 * The emulated machine has no source of entropy. Without this, the first
 * program that asks for random numbers spins while the kernel gathers some.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/random.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#define SEED_BYTES 32

int main(int argc, char **argv)
{
	struct rand_pool_info *seed = calloc(1, sizeof(*seed) + SEED_BYTES);

	if (argc != 2 || !seed)
		errx(1, "usage: seed-random TEXT");
	seed->entropy_count = SEED_BYTES * 8;
	seed->buf_size = SEED_BYTES;
	snprintf((char *)seed->buf, SEED_BYTES, "%s", argv[1]);
	if (ioctl(open("/dev/random", O_WRONLY), RNDADDENTROPY, seed))
		err(1, "/dev/random");
	return 0;
}
