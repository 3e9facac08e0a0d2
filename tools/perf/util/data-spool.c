// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "compat/base.h"
#include "data.h"
#include "data-spool.h"
#include "debug.h"
#include "event.h"
#include "header.h"
#include "session.h"

#define COPY_SIZE (64 * 1024)

/* A pipe that is ahead of its reader is taken in pieces of about this size. */
#define PIECE_SIZE (256 * 1024)

struct perf_data_spool {
	/* The pipe, as @data had it. */
	struct perf_data pipe;
	int fd;
	u64 size;
	u64 released;
	bool ended;
	struct sigaction old_action;
};

static volatile sig_atomic_t interrupts;
static pid_t writer;

static int payload_fd = -1;

static void count_interrupt(int sig __maybe_unused)
{
	interrupts++;
	if (writer)
		kill(writer, SIGINT);
}

void perf_data__set_writer(pid_t pid)
{
	writer = pid;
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

static const char *temporary_folder(void)
{
	const char *dir = getenv("TMPDIR");

	return dir && *dir ? dir : "/tmp";
}

/* Returns the descriptor of a new file without a name, or -errno. */
static int open_temporary(void)
{
	char path[PATH_MAX];
	int fd;

	scnprintf(path, sizeof(path), "%s/perf-spool-XXXXXX", temporary_folder());
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return -errno;
	unlink(path);
	return fd;
}

static int report_failure(int err)
{
	if (err)
		pr_err("Cannot keep a copy of the piped input in %s: %s. TMPDIR names another place.\n",
		       temporary_folder(), strerror(-err));
	return err;
}

static int copy_to_file(struct perf_data *data, const void *start, size_t size)
{
	int err, fd = open_temporary();

	if (fd < 0)
		return report_failure(fd);

	err = writen(fd, start, size) < 0 ? -errno : copy_rest(data, fd);
	if (!err && (lseek(fd, 0, SEEK_SET) || dup2(fd, perf_data__fd(data)) < 0))
		err = -errno;
	close(fd);
	return report_failure(err);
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

bool perf_data__stdin_is_pipe(void)
{
	struct stat st;

	return !fstat(STDIN_FILENO, &st) && S_ISFIFO(st.st_mode);
}

bool perf_data__is_open_pipe(struct perf_data *data)
{
	return perf_data__is_pipe(data) && !is_regular(data);
}

struct perf_data_spool *perf_data_spool__new(struct perf_data *data)
{
	/* The reader's own writes go on after an interrupt, but poll() does not. */
	struct sigaction counting = { .sa_handler = count_interrupt, .sa_flags = SA_RESTART };
	struct perf_data_spool *spool = zalloc(sizeof(*spool));
	int fd = spool ? open_temporary() : -ENOMEM;
	FILE *copy = fd < 0 ? NULL : fdopen(fd, "r");

	if (!copy) {
		report_failure(fd < 0 ? fd : -errno);
		if (fd >= 0)
			close(fd);
		free(spool);
		return NULL;
	}

	spool->pipe = *data;
	spool->fd = fd;
	/* After a seek, stdio knows the position without asking the kernel. */
	fseeko(copy, 0, SEEK_SET);
	data->file.fptr = copy;
	perf_data__use_stdio(data) = true;
	interrupts = 0;
	sigaction(SIGINT, &counting, &spool->old_action);
	return spool;
}

static void end_spool(struct perf_data_spool *spool)
{
	if (!spool->ended)
		sigaction(SIGINT, &spool->old_action, NULL);
	spool->ended = true;
}

/* The copy is closed with the perf_data. */
void perf_data_spool__delete(struct perf_data_spool *spool)
{
	if (!spool)
		return;

	end_spool(spool);
	if (perf_data__use_stdio(&spool->pipe))
		fclose(spool->pipe.file.fptr);
	else
		close(spool->pipe.file.fd);
	free(spool);
}

int perf_data_spool__pipe_fd(struct perf_data_spool *spool)
{
	return perf_data__fd(&spool->pipe);
}

/* Fails with EAGAIN if there is nothing yet. A stream's buffer may hold what poll() misses. */
static ssize_t read_at_once(struct perf_data *data, void *buf, size_t size)
{
	struct pollfd input = { .fd = perf_data__fd(data), .events = POLLIN };
	int flags, read_errno;
	ssize_t done;

	if (!perf_data__use_stdio(data)) {
		errno = EAGAIN;
		return poll(&input, 1, 0) > 0 ? read_some(data, buf, size) : -1;
	}

	flags = fcntl(input.fd, F_GETFL);
	fcntl(input.fd, F_SETFL, flags | O_NONBLOCK);
	done = read_some(data, buf, size);
	read_errno = errno;
	fcntl(input.fd, F_SETFL, flags);
	errno = read_errno;
	return done;
}

static int append(struct perf_data_spool *spool, const char *buf, size_t size)
{
	while (size) {
		ssize_t done = pwrite(spool->fd, buf, size, spool->size);

		if (done < 0)
			return report_failure(-errno);
		buf += done;
		size -= done;
		spool->size += done;
	}
	return 0;
}

/* As in copy_rest(), the second interrupt ends the input. */
ssize_t perf_data_spool__fill(struct perf_data_spool *spool)
{
	struct pollfd input = { .fd = perf_data_spool__pipe_fd(spool), .events = POLLIN };
	char buf[COPY_SIZE];
	ssize_t total = 0;

	while (!spool->ended && total < PIECE_SIZE) {
		ssize_t size = interrupts < 2 ? read_at_once(&spool->pipe, buf, sizeof(buf)) : 0;
		int err = size < 0 ? errno : 0;

		if (size > 0) {
			err = append(spool, buf, size);
			if (err)
				return err;
			total += size;
		} else if (!size) {
			end_spool(spool);
		} else if (err != EAGAIN && err != EINTR) {
			pr_err("Cannot read the pipe: %s\n", strerror(err));
			return -err;
		} else if (!total) {
			/* What has been made of the input so far must not wait for more. */
			fflush(NULL);
			poll(&input, 1, -1);
		} else {
			break;
		}
	}
	return total;
}

/* A filesystem that has no holes keeps the space until the end. */
void perf_data_spool__release(struct perf_data_spool *spool, u64 offset)
{
	offset -= offset % COPY_SIZE;
	if (offset > spool->released) {
		fallocate(spool->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, spool->released,
			  offset - spool->released);
		spool->released = offset;
	}
}

u64 perf_data__position(struct perf_data *data)
{
	return perf_data__use_stdio(data) ? ftello(data->file.fptr) :
					    lseek(data->file.fd, 0, SEEK_CUR);
}

int perf_data__features_fd(struct perf_data *data)
{
	return perf_data__is_pipe(data) ? payload_fd : perf_data__fd(data);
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

void perf_data__flush_after(struct perf_data *output, const union perf_event *event)
{
	if ((event->header.type == PERF_RECORD_HEADER_TRACING_DATA ||
	     event->header.type == PERF_RECORD_FINISHED_ROUND) && perf_data__use_stdio(output))
		fflush(output->file.fptr);
}

#ifdef HAVE_LIBTRACEEVENT
/* Gives the pipe @data the descriptor of a file which holds just its next @size bytes. */
static int enter_payload(struct perf_data *data, u64 size)
{
	char buf[COPY_SIZE];
	ssize_t done = 1;

	if (!perf_data__is_pipe(data))
		return 0;

	if (payload_fd >= 0)
		close(payload_fd);
	payload_fd = open_temporary();
	if (payload_fd < 0)
		return report_failure(payload_fd);

	/* The payload's reader notices if it is cut short. */
	for (; size && done > 0; size -= done) {
		done = read_some(data, buf, min_t(u64, size, sizeof(buf)));
		if (done < 0 || writen(payload_fd, buf, done) != done)
			return report_failure(-errno);
	}
	lseek(payload_fd, 0, SEEK_SET);
	data->file.fd = payload_fd;
	perf_data__use_stdio(data) = false;
	return 0;
}

bool perf_session__keep_tracing_data(struct perf_session *session, const union perf_event *event,
				     struct perf_data *output, struct perf_file_section *sections)
{
	if (!perf_data__is_pipe(session->data) || output->is_pipe)
		return false;
	sections[HEADER_TRACING_DATA].size = event->tracing_data.size;
	perf_header__set_feat(&session->header, HEADER_TRACING_DATA);
	return true;
}

int perf_session__process_tracing_payload(struct perf_session *session, union perf_event *event)
{
	struct perf_data around = *session->data;
	int ret = enter_payload(session->data, event->tracing_data.size) ? -1 :
		  session_op__call(perf_event__process_tracing_data, session, event);

	*session->data = around;
	return ret;
}
#endif
