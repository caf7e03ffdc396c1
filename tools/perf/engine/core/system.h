/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the engine has in place of a C library. It uses the library's headers only for types. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>

#define PAGE_SIZE 4096UL
#define NO_FD (-1)

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))

static inline long raw_system_call(long number, long a, long b, long c, long d, long e, long f)
{
	register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
}

/* system_call(SYS_x, up to six arguments) returns the result, or -errno. */
#define system_call(...) system_call_padded(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define system_call_padded(number, a, b, c, d, e, f, ...) \
	raw_system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

static inline bool is_error(long result)
{
	return (unsigned long)result > -PAGE_SIZE;
}

static inline uint64_t page_down(uint64_t address)
{
	return address & -PAGE_SIZE;
}

static inline uint64_t page_up(uint64_t address)
{
	return page_down(address + PAGE_SIZE - 1);
}

/* Zeroed memory that is left out of cores, and costs nothing until it is used. NULL on failure. */
void *memory__map(size_t size);
void memory__unmap(void *start, size_t size);
/* For memory that the caller will unmap by itself. */
void memory__disown(void *start);
/* Unmaps what is left of all that memory__map() has given. No other thread may be running. */
void memory__unmap_all(void);

/* All zeros is unlocked. Not for signal handlers that have interrupted the engine. */
struct lock {
	unsigned int state;
};

void lock__take(struct lock *lock);
void lock__release(struct lock *lock);

/* Sleeps while @word is @value, for at most @milliseconds unless that is 0. It may wake early. */
void futex__wait(unsigned int *word, unsigned int value, long milliseconds);
void futex__wake_all(unsigned int *word);
void sleep_microseconds(long microseconds);

/* These append to a string that ends at @end, and return its new end, which holds a NUL. */
char *text__append(char *end, const char *text);
char *text__append_number(char *end, long number);
/* What follows @prefix in @text, or NULL. */
const char *text__after(const char *text, const char *prefix);
bool text__equal(const char *a, const char *b);
/* Reads a decimal number, and moves @text past it. */
long text__take_number(const char **text);

/* Prints "perf-db: @what@detail" on the standard error. */
void complain(const char *what, const char *detail);
