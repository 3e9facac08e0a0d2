// SPDX-License-Identifier: GPL-2.0
/*
 * cost COMMAND...: runs it with its output thrown away, and prints its CPU seconds and peak megabytes.
 * This is no script, as a process's peak starts at that of its parent.
 */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double seconds(struct timeval time)
{
	return time.tv_sec + time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
	pid_t child = argc > 1 ? fork() : -1;
	struct rusage usage;
	int status;

	if (!child) {
		if (freopen("/dev/null", "w", stdout))
			execvp(argv[1], argv + 1);
		perror(argv[1]);
		_exit(127);
	}
	if (child < 0 || wait4(child, &status, 0, &usage) != child || status)
		return 1;
	printf("%.6f %.2f\n", seconds(usage.ru_utime) + seconds(usage.ru_stime),
	       usage.ru_maxrss * 1024 / 1e6);
	return 0;
}
