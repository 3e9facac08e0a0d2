// SPDX-License-Identifier: GPL-2.0
/* Passes random numbers through an AF_UNIX socket, without waiting for entropy, and prints them. */
#include <err.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

int main(void)
{
	unsigned long sent, received = 0;
	int ends[2];

	if (getrandom(&sent, sizeof(sent), GRND_NONBLOCK) != sizeof(sent))
		err(1, "getrandom");
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) || write(ends[0], &sent, sizeof(sent)) < 0 ||
	    read(ends[1], &received, sizeof(received)) < 0)
		err(1, "AF_UNIX");
	printf("%016lx\n", received);
	return sent != received;
}
