# SPDX-License-Identifier: GPL-2.0
# Tests give events and records by naming only the fields that matter.
timeline_FLAGS := -Wno-missing-field-initializers
