# SPDX-License-Identifier: GPL-2.0
# Tests give entries and layouts by naming only the fields that matter.
vpa-dtl_FLAGS := -Wno-missing-field-initializers
vpa-dtl_USES := timeline
