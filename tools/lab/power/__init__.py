# SPDX-License-Identifier: GPL-2.0
"""The emulated POWER partition. scripts/power-check runs it through hypervisor.py, on the fixed job in its init."""
