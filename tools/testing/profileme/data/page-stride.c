// SPDX-License-Identifier: GPL-2.0
/* page-stride N: N * 1024 stores, each of which misses the DTB. */
#include <stdlib.h>

int main(int argc, char **argv)
{
	volatile char *pages = malloc(16 << 20);

	for (long column = atol(argv[1]); column--;)
		for (long row = 0; row < 1024; row++)
			pages[row * 16384 + (column & 4095)] = 1;
	return 0;
}
