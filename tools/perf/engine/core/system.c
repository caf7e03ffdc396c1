// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/core/system.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum lock_state { UNLOCKED, LOCKED, CONTENDED };

/* Mappings past this many stay in a process that the engine leaves. */
#define OWNED_MAPPINGS_MAX 32768

/* What memory__map() has given. A free slot is all zeros, and a fork may copy one half filled. */
static struct owned_mapping {
	void *start;
	size_t size;
} owned[OWNED_MAPPINGS_MAX];
static unsigned int owned_end; /* no slot from here on has been used */

static void own(void *start, size_t size)
{
	for (unsigned int i = 0; i < OWNED_MAPPINGS_MAX; i++) {
		__sync_bool_compare_and_swap(&owned_end, i, i + 1);
		if (__sync_bool_compare_and_swap(&owned[i].start, NULL, start)) {
			owned[i].size = size;
			return;
		}
	}
}

void memory__disown(void *start)
{
	for (struct owned_mapping *slot = owned; slot < owned + owned_end; slot++) {
		if (slot->start == start) {
			slot->size = 0;
			__atomic_store_n(&slot->start, NULL, __ATOMIC_RELEASE);
			return;
		}
	}
}

void memory__unmap_all(void)
{
	for (struct owned_mapping *slot = owned; slot < owned + owned_end; slot++)
		if (slot->size)
			system_call(SYS_munmap, slot->start, slot->size);
}

void *memory__map(size_t size)
{
	long start = system_call(SYS_mmap, 0, size, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, NO_FD, 0);

	if (is_error(start))
		return NULL;
	system_call(SYS_madvise, start, size, MADV_DONTDUMP);
	system_call(SYS_madvise, start, size, MADV_NOHUGEPAGE);
	own((void *)start, size);
	return (void *)start;
}

void memory__unmap(void *start, size_t size)
{
	if (!start)
		return;
	memory__disown(start);
	system_call(SYS_munmap, start, size);
}

void futex__wait(unsigned int *word, unsigned int value, long milliseconds)
{
	struct timespec limit = { milliseconds / 1000, milliseconds % 1000 * 1000000 };

	system_call(SYS_futex, word, FUTEX_WAIT, value, milliseconds ? &limit : NULL);
}

void futex__wake_all(unsigned int *word)
{
	system_call(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
}

void sleep_microseconds(long microseconds)
{
	struct timespec limit = { .tv_nsec = microseconds * 1000 };
	unsigned int word = 0;

	system_call(SYS_futex, &word, FUTEX_WAIT, 0, &limit);
}

void lock__take(struct lock *lock)
{
	if (__sync_bool_compare_and_swap(&lock->state, UNLOCKED, LOCKED))
		return;
	while (__atomic_exchange_n(&lock->state, CONTENDED, __ATOMIC_ACQUIRE) != UNLOCKED)
		futex__wait(&lock->state, CONTENDED, 0);
}

void lock__release(struct lock *lock)
{
	if (__atomic_exchange_n(&lock->state, UNLOCKED, __ATOMIC_RELEASE) == CONTENDED)
		system_call(SYS_futex, &lock->state, FUTEX_WAKE, 1);
}

char *text__append(char *end, const char *text)
{
	while ((*end = *text++))
		end++;
	return end;
}

char *text__append_number(char *end, long number)
{
	char digits[24] = "", *first = digits + sizeof(digits) - 1;
	unsigned long left = number < 0 ? -number : number;

	do
		*--first = '0' + left % 10;
	while (left /= 10);
	if (number < 0)
		*--first = '-';
	return text__append(end, first);
}

const char *text__after(const char *text, const char *prefix)
{
	while (*prefix)
		if (*text++ != *prefix++)
			return NULL;
	return text;
}

bool text__equal(const char *a, const char *b)
{
	const char *rest = text__after(a, b);

	return rest && !*rest;
}

long text__take_number(const char **text)
{
	bool negative = **text == '-';
	unsigned long number = 0;

	for (*text += negative; **text >= '0' && **text <= '9'; ++*text)
		number = number * 10 + (**text - '0');
	return negative ? -number : number;
}

void complain(const char *what, const char *detail)
{
	struct iovec parts[] = { { "perf-db: ", strlen("perf-db: ") },
				 { (void *)what, strlen(what) },
				 { (void *)detail, strlen(detail) },
				 { "\n", 1 } };

	system_call(SYS_writev, STDERR_FILENO, parts, ARRAY_SIZE(parts));
}

/* The compiler calls the following by itself. */

void *memcpy(void *to, const void *from, size_t size)
{
	void *next = to;

	__asm__ volatile("rep movsb" : "+D"(next), "+S"(from), "+c"(size) : : "memory");
	return to;
}

void *memmove(void *to, const void *from, size_t size)
{
	if ((uintptr_t)to - (uintptr_t)from >= size)
		return memcpy(to, from, size);
	while (size--)
		((char *)to)[size] = ((const char *)from)[size];
	return to;
}

void *memset(void *to, int byte, size_t size)
{
	void *next = to;

	__asm__ volatile("rep stosb" : "+D"(next), "+c"(size) : "a"(byte) : "memory");
	return to;
}

int memcmp(const void *a, const void *b, size_t size)
{
	for (const uint8_t *left = a, *right = b; size--; left++, right++)
		if (*left != *right)
			return *left - *right;
	return 0;
}

size_t strlen(const char *text)
{
	size_t length = 0;

	while (text[length])
		length++;
	return length;
}
