# SPDX-License-Identifier: GPL-2.0
profileme_USES := tools/lib/perfx/text
