// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "util/data-spool.h"
#include "util/debug.h"
#include "util/pmus.h"
#include "recorder.h"
#include "vpa-dtl.h"

static int run_recorder(struct vpa_dtl_recorder *recorder, int output)
{
	/* No task is named, so nothing about tasks need be recorded. */
	const char *argv[16] = { "record", "-e", VPA_DTL_PMU_NAME "/dtl_all/", "-o", "-",
				 "--synth=no", "--no-bpf-event", "-a" };
	int argc = 8;

	if (recorder->cpu_list) {
		argv[argc - 1] = "-C";
		argv[argc++] = recorder->cpu_list;
	}
	if (recorder->once) {
		argv[argc++] = "sleep";
		argv[argc++] = "1";
	}
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (dup2(output, STDOUT_FILENO) < 0 || dup2(fileno(recorder->messages), STDERR_FILENO) < 0)
		return 1;
	close(output);
	return recorder->record(argc, argv) != 0;
}

int vpa_dtl_recorder__start(struct vpa_dtl_recorder *recorder)
{
	struct pollfd input = { .events = POLLIN };
	int ends[2];

	if (!perf_pmus__find(VPA_DTL_PMU_NAME)) {
		pr_err("This machine has no vpa_dtl PMU, which takes a shared-processor POWER partition and Linux 6.18.\n"
		       "To read a recording, name it with -i.\n");
		return -ENODEV;
	}

	recorder->messages = fdopen(memfd_create("messages", MFD_CLOEXEC), "r");
	recorder->pid = !recorder->messages || pipe(ends) ? -1 : fork();
	if (recorder->pid < 0) {
		pr_err("Cannot start perf record: %m\n");
		return -ECHILD;
	}
	if (!recorder->pid) {
		close(ends[0]);
		exit(run_recorder(recorder, ends[1]));
	}
	close(ends[1]);
	perf_data__set_writer(recorder->pid);

	/* A recorder that cannot open the event has written nothing. */
	input.fd = ends[0];
	if (poll(&input, 1, -1) > 0 && !(input.revents & POLLIN)) {
		close(ends[0]);
		return vpa_dtl_recorder__stop(recorder) ?: -ECHILD;
	}
	return ends[0];
}

int vpa_dtl_recorder__stop(struct vpa_dtl_recorder *recorder)
{
	int status = 0, sig, letter;
	bool failed;

	perf_data__set_writer(0);
	kill(recorder->pid, SIGTERM);
	waitpid(recorder->pid, &status, 0);
	sig = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	failed = sig ? sig != SIGTERM && sig != SIGINT && sig != SIGPIPE : WEXITSTATUS(status);

	if (failed)
		pr_err("perf record has failed:\n");
	rewind(recorder->messages);
	while ((failed || verbose > 0) && (letter = getc(recorder->messages)) != EOF)
		fputc(letter, stderr);
	fclose(recorder->messages);
	return failed ? -ECHILD : 0;
}
