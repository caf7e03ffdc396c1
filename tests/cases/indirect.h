/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Indirect calls, tail calls and jumps, for the cases that compile them in different ways. */
#pragma once

#include <stdlib.h>
#include "case.h"
LEAF(leaf)
LEAF(after)
KEEP void b(void) { leaf(); sink++; }
void (*volatile pointer)(void) = b;
KEEP void tail(void) { sink++; pointer(); }
KEEP int compare(const void *x, const void *y) { return x != y; }
KEEP void sort(int *pair) { qsort(pair, 2, sizeof(*pair), compare); }
KEEP void threaded(void)
{
	static void *const volatile labels[] = { &&first, &&second, &&done };
	int next = 0;
	goto *labels[next++];
first:	leaf();
	goto *labels[next++];
second:	sink++;
	goto *labels[next++];
done:	sink++;
}
int main(void) { int pair[2] = { 0 }; REPEAT(2) { pointer(); tail(); sort(pair); threaded(); } after(); return 0; }
