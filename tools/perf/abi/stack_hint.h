/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Branches do not show the stack pointer, so several frames or coroutines may fit the target of
 * a jump. The software engine says which, in a remark just before the program sets that pointer.
 */
#pragma once

enum stack_hint_kind {
	HINT_NONE,
	/* A setjmp saves @to. There is no hint if the thread's last one saved the same. */
	HINT_SAVE,
	HINT_LOAD, /* the stack pointer goes @from one place @to another, and then a jump follows */
	/* Go's scheduler runs the goroutine whose descriptor is at @to. Its stack may have moved. */
	HINT_GOROUTINE,
};

struct stack_hint {
	unsigned long long from, to;
	/*
	 * For a load that cuts off a chain of frame pointers: the return address of the outermost
	 * frame that is cut, and how many of them have that one. Otherwise 0.
	 */
	unsigned long long cut_return;
	unsigned int cut_count;
	unsigned int kind;
	/* For a load by libgcc's unwinder: the bytes of the frames between it and the handler's. */
	unsigned long long thrown_size;
};
