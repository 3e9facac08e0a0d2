// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <perf/event.h>

#include "debug.h"
#include "header.h"
#include "newer-perf.h"
#include "sample.h"
#include "session.h"
#include "tool.h"

/* The kernel refuses an attribute larger than a page, and no page is larger than this. */
#define ATTR_SIZE_LIMIT (64 * 1024)

struct perf_record_compressed2 {
	struct perf_event_header header;
	__u64 data_size;
	char data[];
};

/* The offset, within the attribute, of the extension's first set byte; 0 if there is none. */
static size_t first_unknown_field(const u8 *extension, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (extension[i])
			return sizeof(struct perf_event_attr) + i;
	}
	return 0;
}

int perf_event_attr__read_extension(struct perf_event_attr *attr, size_t size, int fd,
				    bool needs_swap)
{
	u8 extension[ATTR_SIZE_LIMIT];
	size_t extra = size - sizeof(*attr), offset;

	if (size > ATTR_SIZE_LIMIT || readn(fd, extension, extra) != (ssize_t)extra) {
		pr_err("An event attribute claims to have %zu bytes: the file is damaged.\n", size);
		errno = EINVAL;
		return -1;
	}

	offset = first_unknown_field(extension, extra);
	if (offset) {
		pr_err("An event attribute sets a field at offset %zu; this perf knows only the first %zu bytes.\n",
		       offset, sizeof(*attr));
		errno = EINVAL;
		return -1;
	}

	attr->size = needs_swap ? bswap_32(sizeof(*attr)) : sizeof(*attr);
	return 0;
}

void perf_event_attr__drop_extension(struct perf_event_attr *attr, const union perf_event *event)
{
	size_t size = min_t(size_t, attr->size, event->header.size - sizeof(event->header));
	size_t offset;

	/* An attribute that is smaller than ours is followed by its ids, which were copied too. */
	if (size >= PERF_ATTR_SIZE_VER0 && size < sizeof(*attr))
		memset((char *)attr + size, 0, sizeof(*attr) - size);
	if (size <= sizeof(*attr))
		return;

	offset = first_unknown_field((const u8 *)(&event->attr.attr + 1), size - sizeof(*attr));
	if (offset)
		pr_warning("An event attribute sets a field at offset %zu; this perf knows only the first %zu bytes. Its samples may be misread.\n",
			   offset, sizeof(*attr));
	attr->size = sizeof(*attr);
}

bool perf_event__ends_features(const union perf_event *event)
{
	return event->feat.feat_id >= HEADER_LAST_FEATURE &&
	       event->header.size == sizeof(event->feat);
}

s64 perf_session__process_compressed2(struct perf_session *session, union perf_event *event,
				      u64 file_offset, const char *file_path,
				      process_record_t *process)
{
	const struct perf_record_compressed2 *padded = (const void *)event;
	struct perf_record_compressed *plain;
	u64 size;
	s64 ret;

	if (padded->header.size < sizeof(*padded))
		return -EINVAL;

	size = session->header.needs_swap ? bswap_64(padded->data_size) : padded->data_size;
	if (size > padded->header.size - sizeof(*padded))
		return -EINVAL;

	plain = malloc(sizeof(*plain) + size);
	if (!plain)
		return -ENOMEM;

	plain->header.type = PERF_RECORD_COMPRESSED;
	plain->header.misc = padded->header.misc;
	plain->header.size = sizeof(*plain) + size;
	memcpy(plain->data, padded->data, size);
	ret = process(session, (union perf_event *)plain, file_offset, file_path);
	free(plain);
	return ret;
}

int perf_tool__process_deferred_chain(const struct perf_tool *tool, union perf_event *event,
				      struct perf_sample *sample, struct machine *machine)
{
	const struct {
		struct perf_event_header header;
		u64 cookie;
		u64 nr;
		u64 ips[];
	} *chain = (const void *)event;

	/* perf inject has the same callback for every record that it copies unread. */
	if (tool->dont_split_sample_group)
		return tool->unthrottle(tool, event, sample, machine);

	if (chain->header.size < sizeof(*chain) ||
	    chain->nr > (chain->header.size - sizeof(*chain)) / sizeof(u64))
		return -EINVAL;
	dump_printf(": %d/%d: %#" PRIx64 "\n... FP chain: nr:%" PRIu64 "\n",
		    sample->pid, sample->tid, chain->cookie, chain->nr);
	for (unsigned int i = 0; i < chain->nr; i++)
		dump_printf("..... %2u: %016" PRIx64 "\n", i, chain->ips[i]);
	return 0;
}
