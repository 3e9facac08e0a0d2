# SPDX-License-Identifier: GPL-2.0
vpa-dtl_USES := tools/lib/perfx/text
# Tests give entries and layouts by naming only the fields that matter.
vpa-dtl_FLAGS := -Wno-missing-field-initializers
