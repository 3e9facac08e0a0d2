// SPDX-License-Identifier: GPL-2.0
/* /sys/bus/event_source/devices/cpu */

#include <linux/device.h>
#include <linux/stringify.h>
#include <linux/sysfs.h>

#include "pmu.h"

PMU_FORMAT_ATTR(event, "config:0-" __stringify(ALPHA_PMU_EVENT_LAST_BIT));
PMU_FORMAT_ATTR(profileme, "config:" __stringify(ALPHA_PMU_PROFILEME_BIT));
PMU_FORMAT_ATTR(randomize, "config:" __stringify(ALPHA_PMU_RANDOMIZE_BIT));
PMU_FORMAT_ATTR(retired, "config1:" __stringify(ALPHA_PMU_RETIRED_BIT));
PMU_FORMAT_ATTR(mispredict, "config1:" __stringify(ALPHA_PMU_MISPREDICT_BIT));
PMU_FORMAT_ATTR(trapped, "config1:" __stringify(ALPHA_PMU_TRAPPED_BIT));

static struct attribute *alpha_pmu_formats[] = {
	&format_attr_event.attr,
	&format_attr_profileme.attr,
	&format_attr_randomize.attr,
	&format_attr_retired.attr,
	&format_attr_mispredict.attr,
	&format_attr_trapped.attr,
	NULL,
};

static ssize_t alpha_pmu_event_show(struct device *dev, struct device_attribute *attr, char *page)
{
	struct perf_pmu_events_attr *event = container_of(attr, struct perf_pmu_events_attr, attr);

	return sysfs_emit(page, "event=0x%02llx\n", event->id);
}

/* PMU_EVENT_ATTR_ID() takes its name as an identifier, which has no hyphens. */
#define EVENT_ATTR(_name, _id)								\
	(&((struct perf_pmu_events_attr[]) {						\
		{ .attr = { .attr = { .name = _name, .mode = 0444 },			\
			    .show = alpha_pmu_event_show }, .id = _id }			\
	})[0].attr.attr)

static struct attribute *alpha_pmu_events[] = {
	EVENT_ATTR("cycles", ALPHA_PMU_EVENT_CYCLES),
	EVENT_ATTR("instructions", ALPHA_PMU_EVENT_INSTRUCTIONS),
	EVENT_ATTR("bcache-misses", ALPHA_PMU_EVENT_BCACHE_MISSES),
	EVENT_ATTR("mbox-replay", ALPHA_PMU_EVENT_MBOX_REPLAY),
	NULL,
};

static ssize_t max_precise_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%d\n", ALPHA_MAX_PRECISE);
}
static DEVICE_ATTR_RO(max_precise);

static struct attribute *alpha_pmu_caps[] = {
	&dev_attr_max_precise.attr,
	NULL,
};

static const struct attribute_group alpha_pmu_format_group = {
	.name = "format",
	.attrs = alpha_pmu_formats,
};

static const struct attribute_group alpha_pmu_events_group = {
	.name = "events",
	.attrs = alpha_pmu_events,
};

static const struct attribute_group alpha_pmu_caps_group = {
	.name = "caps",
	.attrs = alpha_pmu_caps,
};

const struct attribute_group *alpha_pmu_attr_groups[] = {
	&alpha_pmu_format_group,
	&alpha_pmu_events_group,
	&alpha_pmu_caps_group,
	NULL,
};
