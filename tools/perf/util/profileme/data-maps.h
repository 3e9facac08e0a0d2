/* SPDX-License-Identifier: GPL-2.0 */
/* The mappings that name the data addresses of ProfileMe samples. */
#ifndef __PERF_DATA_MAPS_H
#define __PERF_DATA_MAPS_H

struct evlist;
struct record_opts;

/* Once the events are configured: if one is ProfileMe, records data mappings as -d would. */
void evlist__config_data_maps(struct evlist *evlist, struct record_opts *opts);

#endif /* __PERF_DATA_MAPS_H */
