// SPDX-License-Identifier: GPL-2.0
// cost COMMAND...: runs it with its output thrown away, and prints its CPU time in seconds, without
// that of its children, and its peak memory in MB.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>

int main(int argc, char** argv) {
    if (argc < 2) {
        std::fputs("usage: cost COMMAND...\n", stderr);
        return 2;
    }
    const pid_t child = fork();
    if (child == 0) {
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
        execvp(argv[1], argv + 1);
        std::perror(argv[1]);
        _exit(127);
    }
    // A process's own clock can be read until it is reaped; its rusage includes its children.
    siginfo_t info;
    clockid_t clock = 0;
    timespec time{};
    rusage usage{};
    int status = 0;
    if (child < 0 || clock_getcpuclockid(child, &clock) != 0 ||
        waitid(P_PID, child, &info, WEXITED | WNOWAIT) != 0 || clock_gettime(clock, &time) != 0 ||
        wait4(child, &status, 0, &usage) != child) {
        std::perror("cost");
        return 1;
    }
    std::printf("%ld.%09ld %ld\n", time.tv_sec, time.tv_nsec, usage.ru_maxrss / 1024);
    return status == 0 ? 0 : 1;
}
