// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <internal/lib.h>
#include <linux/kernel.h>

#include "compat/base.h"
#include "data.h"
#include "data-spool.h"
#include "debug.h"
#include "header.h"

#define COPY_SIZE (64 * 1024)

static volatile sig_atomic_t interrupts;

static void count_interrupt(int sig __maybe_unused)
{
	interrupts++;
}

static bool is_regular(struct perf_data *data)
{
	struct stat st;

	return !fstat(perf_data__fd(data), &st) && S_ISREG(st.st_mode);
}

static ssize_t read_some(struct perf_data *data, void *buf, size_t size)
{
	if (!perf_data__use_stdio(data))
		return read(data->file.fd, buf, size);

	clearerr(data->file.fptr);
	size = fread(buf, 1, size, data->file.fptr);
	return !size && ferror(data->file.fptr) ? -1 : (ssize_t)size;
}

/*
 * Ctrl-C is how 'perf record -o - | perf script' is ended, and the writer has
 * more to write after it. Only a second one stops the copy.
 */
static int copy_rest(struct perf_data *data, int fd)
{
	struct sigaction counting = { .sa_handler = count_interrupt }, old;
	char buf[COPY_SIZE];
	int err = 0;

	interrupts = 0;
	sigaction(SIGINT, &counting, &old);
	while (!err && interrupts < 2) {
		ssize_t size = read_some(data, buf, sizeof(buf));

		if (!size)
			break;
		if (size < 0 ? errno != EINTR : writen(fd, buf, size) != size)
			err = -errno;
	}
	sigaction(SIGINT, &old, NULL);
	return err;
}

static int copy_to_file(struct perf_data *data, const void *start, size_t size)
{
	const char *dir = getenv("TMPDIR");
	char path[PATH_MAX];
	int fd, err;

	if (!dir || !*dir)
		dir = "/tmp";
	scnprintf(path, sizeof(path), "%s/perf-spool-XXXXXX", dir);
	fd = mkstemp(path);
	if (fd < 0 || unlink(path) || writen(fd, start, size) < 0)
		err = -errno;
	else
		err = copy_rest(data, fd);

	if (!err && (lseek(fd, 0, SEEK_SET) || dup2(fd, perf_data__fd(data)) < 0))
		err = -errno;
	if (fd >= 0)
		close(fd);
	if (err)
		pr_err("Cannot keep a copy of the piped input in %s: %s. TMPDIR names another place.\n",
		       dir, strerror(-err));
	return err;
}

/* The callers read from the descriptor afterwards, so no bytes may stay in the stream's buffer. */
static void stop_using_stdio(struct perf_data *data)
{
	if (perf_data__use_stdio(data)) {
		fflush(data->file.fptr);
		data->file.fd = fileno(data->file.fptr);
		perf_data__use_stdio(data) = false;
	}
}

int perf_data__make_seekable(struct perf_data *data)
{
	int err = is_regular(data) ? 0 : copy_to_file(data, "", 0);

	stop_using_stdio(data);
	return err;
}

int perf_data__spool_if_file(struct perf_data *data, const struct perf_pipe_file_header *header,
			     bool needs_swap)
{
	struct perf_pipe_file_header as_read = *header;
	int err;

	if (!perf_data__is_pipe(data) || header->size != sizeof(struct perf_file_header))
		return 0;

	if (needs_swap)
		as_read.size = bswap_64(as_read.size);
	err = is_regular(data) ? 0 : copy_to_file(data, &as_read, sizeof(as_read));
	if (err)
		return err;

	stop_using_stdio(data);
	data->is_pipe = false;
	data->file.size = lseek(data->file.fd, 0, SEEK_END);
	data->file.path = strdup("-");
	return data->file.path ? 0 : -ENOMEM;
}

void perf_data__skip_payload(struct perf_data *data, u64 size)
{
	char buf[COPY_SIZE];

	if (!perf_data__is_pipe(data))
		return;
	if (!perf_data__use_stdio(data) && size <= LLONG_MAX &&
	    lseek(data->file.fd, size, SEEK_CUR) >= 0)
		return;

	while (size) {
		ssize_t done = read_some(data, buf, min_t(u64, size, sizeof(buf)));

		if (done <= 0)
			break;
		size -= done;
	}
}
