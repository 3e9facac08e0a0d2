# SPDX-License-Identifier: GPL-2.0
# The only devices that the lab's QEMU is built with.
CONFIG_DP264=y
CONFIG_VIRTIO_PCI=y
CONFIG_VIRTIO_9P=y
CONFIG_VIRTIO_SERIAL=y
