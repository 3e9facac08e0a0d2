// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <errno.h>
#include <internal/lib.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <unistd.h>

#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/session.h"
#include "format.h"

/*
 * This is "INHERSUM". It is stored in sig_data, which is unused without sigtrap.
 * There it is copied along with the attribute, and older versions of perf ignore
 * it, whereas some of them reject a new feature or record type.
 */
#define PORTABLE_TAG 0x4d55535245484e49ULL

#define PERF_MAGIC3 0x33454c4946524550ULL

bool is_perf_magic3(u64 magic)
{
	return magic == PERF_MAGIC3 || magic == bswap_64(PERF_MAGIC3);
}

int perf_header__take_magic3(struct perf_header *header, u64 magic)
{
	header->version = PERF_HEADER_VERSION_3;
	header->needs_swap = magic != PERF_MAGIC3;
	return 0;
}

u64 perf_header__magic(const struct perf_header *header, u64 usual)
{
	return header->version == PERF_HEADER_VERSION_3 ? PERF_MAGIC3 : usual;
}

bool evsel__has_read(const struct evsel *evsel)
{
	return evsel->core.attr.sample_type & PERF_SAMPLE_READ;
}

bool perf_event_attr__has_inherited_read(const struct perf_event_attr *attr)
{
	return attr->inherit && (attr->sample_type & PERF_SAMPLE_READ);
}

bool perf_event_attr__is_portable(const struct perf_event_attr *attr)
{
	return (attr->sample_type & PERF_SAMPLE_READ) && !attr->inherit && !attr->sigtrap &&
	       (attr->sig_data == PORTABLE_TAG || attr->sig_data == bswap_64(PORTABLE_TAG));
}

void perf_event_attr__make_portable(struct perf_event_attr *attr)
{
	/* Newer versions would subtract for each thread if this were left set. */
	attr->inherit = 0;
	if (attr->size >= PERF_ATTR_SIZE_VER7 && !attr->sigtrap)
		attr->sig_data = PORTABLE_TAG;
}

struct perfx_sample_read_event evsel__read_event(const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	return (struct perfx_sample_read_event) {
		.sample_type	= attr->sample_type,
		.read_format	= attr->read_format,
		.sample_id_all	= attr->sample_id_all,
		.inherit	= attr->inherit,
		.inherit_stat	= attr->inherit_stat,
		.samples	= attr->sample_period != 0,
		.portable	= perf_event_attr__is_portable(attr),
	};
}

size_t evlist__stored_attr_size(struct evlist *evlist)
{
	const size_t full = sizeof(struct perf_event_attr);
	struct evsel *evsel;
	size_t size = full;

	/* perf 6.1 refuses a larger attribute than its own, even if the rest is unused. */
	evlist__for_each_entry(evlist, evsel) {
		char *attr = (char *)&evsel->core.attr;

		if (memchr_inv(attr + PERF_ATTR_SIZE_VER7, 0, full - PERF_ATTR_SIZE_VER7))
			return full;
		if (perf_event_attr__is_portable(&evsel->core.attr))
			size = PERF_ATTR_SIZE_VER7;
	}
	return size;
}

int perf_file_attr__write(struct perf_event_attr *attr, size_t stored,
			  const struct perf_file_section *ids, int fd)
{
	if (stored < sizeof(*attr))
		attr->size = stored;
	return writen(fd, attr, stored) < 0 || writen(fd, ids, sizeof(*ids)) < 0 ? -errno : 0;
}

static int encode_capabilities(const struct perf_header *header, char *list)
{
	return header->version == PERF_HEADER_VERSION_3 ? perfx_sample_read_write_caps(list) : 0;
}

size_t perf_header__capabilities_size(const struct perf_header *header)
{
	char list[PERFX_SAMPLE_READ_CAPS_MAX];

	return max(encode_capabilities(header, list), 0);
}

int perf_header__write_capabilities(const struct perf_header *header, int fd)
{
	char list[PERFX_SAMPLE_READ_CAPS_MAX];
	int size = encode_capabilities(header, list);

	if (size <= 0)
		return size;
	return writen(fd, list, size) == size ? 0 : -errno;
}

int perf_header__write_marked_pipe(const struct perf_header *header, int fd)
{
	struct perf_pipe_file_header f_header = { .magic = PERF_MAGIC3, .size = sizeof(f_header) };

	if (header->version != PERF_HEADER_VERSION_3)
		return perf_header__write_pipe(fd);
	if (writen(fd, &f_header, sizeof(f_header)) != sizeof(f_header))
		return -errno;
	return perf_header__write_capabilities(header, fd);
}

static bool read_exactly(struct perf_data *data, void *buf, size_t size)
{
	return !size || perf_data__read(data, buf, size) == (ssize_t)size;
}

int perf_session__read_capabilities(struct perf_session *session, u64 header_size)
{
	const char *cause = "the list of required capabilities is cut short";
	u64 header_rest = header_size - sizeof(struct perf_pipe_file_header);
	struct perf_header *header = &session->header;
	struct perf_data *data = session->data;
	char list[PERFX_SAMPLE_READ_CAPS_MAX];
	int size;

	if (header->version != PERF_HEADER_VERSION_3)
		return 0;

	/* A file that came through a pipe has been copied to its end. */
	if (!perf_data__is_pipe(data))
		lseek(perf_data__fd(data), sizeof(struct perf_pipe_file_header), SEEK_SET);

	/* Skip the header by its stated size, since a new capability may have enlarged it. */
	if (header_rest > sizeof(list) || !read_exactly(data, list, header_rest) ||
	    !read_exactly(data, list, PERFX_SAMPLE_READ_CAPS_HEAD))
		goto refuse;

	size = perfx_sample_read_caps_size(list, header->needs_swap);
	if (size > 0 && !read_exactly(data, list + PERFX_SAMPLE_READ_CAPS_HEAD,
				      size - PERFX_SAMPLE_READ_CAPS_HEAD))
		goto refuse;
	if (size > 0 && !perfx_sample_read_check_caps(list, size, header->needs_swap)) {
		header->capabilities_size = size;
		return 0;
	}
	cause = perfx_last_error();
refuse:
	pr_err("%s: offset %#" PRIx64 ": %s\n", data->path, header_size, cause);
	return -EPROTONOSUPPORT;
}
