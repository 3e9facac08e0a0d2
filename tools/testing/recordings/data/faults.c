// SPDX-License-Identifier: GPL-2.0
/* faults THREADS PAGES: one thread after another takes a fault on each of its pages. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static long pages;

static __attribute__((noinline)) void touch(volatile char *page)
{
	*page = 1;
}

static void *work(void *unused)
{
	long size = sysconf(_SC_PAGESIZE);
	char *area = mmap(NULL, pages * size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (area == MAP_FAILED)
		exit(1);
	madvise(area, pages * size, MADV_NOHUGEPAGE);
	for (long i = 0; i < pages; i++)
		touch(area + i * size);
	munmap(area, pages * size);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc != 3)
		return 2;
	pages = atol(argv[2]);
	for (long i = atol(argv[1]); i > 0; i--) {
		if (pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL))
			return 1;
	}
	return 0;
}
