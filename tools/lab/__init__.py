# SPDX-License-Identifier: GPL-2.0
"""The emulated machines. Documentation/lab.md says how to use them."""
