/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Whether a function has a stack frame at some instruction. */
enum frame_state {
	FRAME_UNKNOWN, /* no call frame information covers the address */
	FRAME_LIVE, /* something is on the stack below the return address */
	FRAME_GONE, /* the stack pointer points at the return address */
};
