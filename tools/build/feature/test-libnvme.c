// SPDX-License-Identifier: GPL-2.0
#include <libnvme.h>

int main(void)
{
	/* The FDP log came with libnvme 1.3. */
	struct nvme_get_log_args args = { .lid = NVME_LOG_LID_FDP_STATS };

	return nvme_get_log(&args);
}
