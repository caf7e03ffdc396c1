/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Tests count the calls to this in a trace. */
static __attribute__((noinline)) void counted(void)
{
	asm volatile("");
}

static inline void call_counted(long times)
{
	while (times--)
		counted();
}
