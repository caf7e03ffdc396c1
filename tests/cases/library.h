/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Calls into a library and back, for the cases that link them in different ways. */
#pragma once

#include "case.h"
void in_library(void), indirect(void), tail_in_library(void), callback(void);
#ifdef LIB
LEAF(in_library)
KEEP static void chosen(void) { sink += 2; }
static void *resolve(void) { return chosen; }
void indirect(void) __attribute__((ifunc("resolve")));
KEEP void tail_in_library(void) { sink++; callback(); }
#else
LEAF(callback)
LEAF(after)
KEEP void tail(void) { sink++; tail_in_library(); }
KEEP static void local_choice(void) { sink += 3; }
KEEP void *resolve_local(void) { return local_choice; }
void local(void) __attribute__((ifunc("resolve_local")));
void (*volatile pointer)(void);
int main(void)
{
	pointer = in_library;
	REPEAT(2) { pointer(); in_library(); indirect(); tail(); local(); }
	after();
	return 0;
}
#endif
