/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How every perfx library reports a failure to C.
 *
 * A function that returns int fails with a negative errno: -ENOMEM without
 * memory, the system's own error when a system call fails, and -EINVAL for bad
 * input, unless its header names another. A function that returns a pointer
 * fails with NULL. No exception crosses a C interface.
 */
#ifndef PERFX_ERROR_H
#define PERFX_ERROR_H

#ifdef __cplusplus
extern "C" {
#endif

/*
 * The cause of this thread's last failure, written for the user. It is valid
 * until the next failure. It is empty if a callback failed, since the caller
 * then knows the cause.
 */
const char *perfx_last_error(void);

#ifdef __cplusplus
}
#endif

#endif /* PERFX_ERROR_H */
