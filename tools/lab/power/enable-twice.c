// SPDX-License-Identifier: GPL-2.0
/* enable-twice PMU_TYPE: does in the guest what perf refuses to do. The kernel may not survive. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

int main(int argc, char **argv)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = argc > 1 ? atoi(argv[1]) : 0,
		.config = 0x7,
		.sample_period = 10000000,
		.disabled = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);

	if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) || ioctl(fd, PERF_EVENT_IOC_DISABLE, 0)) {
		perror("the first enable");
		return 1;
	}
	puts("The first enable has done no harm.");
	fflush(stdout);
	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	puts("Nor has the second: this kernel has been mended.");
	return 0;
}
