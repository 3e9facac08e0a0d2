// SPDX-License-Identifier: GPL-2.0
/*
 * cost COMMAND...: runs it with its output thrown away, and prints its CPU seconds, without those
 * of its children, and its peak megabytes. No script could: a peak starts at that of the parent.
 */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	pid_t child = argc > 1 ? fork() : -1;
	struct timespec time;
	struct rusage usage;
	clockid_t clock;
	siginfo_t info;
	int status;

	if (!child) {
		if (freopen("/dev/null", "w", stdout))
			execvp(argv[1], argv + 1);
		perror(argv[1]);
		_exit(127);
	}
	/* A process's own clock can be read until it is reaped. */
	if (child < 0 || clock_getcpuclockid(child, &clock) ||
	    waitid(P_PID, child, &info, WEXITED | WNOWAIT) || clock_gettime(clock, &time) ||
	    wait4(child, &status, 0, &usage) != child) {
		perror("cost");
		return 1;
	}
	printf("%ld.%09ld %.2f\n", time.tv_sec, time.tv_nsec, usage.ru_maxrss * 1024 / 1e6);
	return status != 0;
}
