# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What packages and mails say about themselves.

release_version() { sed -n 's/^#define PERF_EXTRAS_VERSION "\(.*\)"$/\1/p' "$ROOT/tools/perf/util/perf-extras.h"; }

# last_commit FORMAT FALLBACK: a field of git log, or FALLBACK outside a clone.
last_commit() { git -C "$ROOT" log -1 --format="$1" 2>/dev/null || echo "$2"; }

# Who answers for the release, as "NAME <ADDRESS>".
release_author() {
	if [[ ${DEBFULLNAME:-} && ${DEBEMAIL:-} ]]; then
		echo "$DEBFULLNAME <$DEBEMAIL>"
	else
		last_commit '%an <%ae>' 'perf-extras <perf-extras@example.org>'
	fi
}

# The release's time, in seconds since 1970, so that the same source gives the same files.
release_time() { echo "${SOURCE_DATE_EPOCH:-$(last_commit %ct "$(date -r "$ROOT/Makefile" +%s)")}"; }
