# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# PROMTOOL: Debian's checker of Prometheus text and rules. Its package is unpacked and not installed,
# because installing it starts a server.

download_promtool() {
	start_afresh
	unpack_debs bookworm package prometheus
	mv package/usr/bin/promtool .
	rm -rf package .apt
}

step "$CACHE/promtool" "Downloading Debian's promtool" debian download_promtool
PROMTOOL=$CACHE/promtool/promtool
