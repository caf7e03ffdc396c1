// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A malloc to preload, which gives the same addresses in every run and under every tool.
 * A program that hashes by address then does the same work each time. One thread only.
 */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HEAP_START ((char *)0x200000000000)
#define HEAP_SIZE (1UL << 30)
#define ALIGNMENT 16

static char *next;

/* Memory is never reused, so it is zero. Each block's size is in the word before it. */
static void *allocate(size_t size)
{
	char *block;

	if (!next)
		next = mmap(HEAP_START, HEAP_SIZE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (next < HEAP_START || next >= HEAP_START + HEAP_SIZE)
		abort();
	block = next + ALIGNMENT;
	((size_t *)block)[-1] = size;
	next = block + (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	return block;
}

void *malloc(size_t size)
{
	return allocate(size);
}

void *calloc(size_t count, size_t size)
{
	return allocate(count * size);
}

void *realloc(void *old, size_t size)
{
	size_t old_size = old ? ((size_t *)old)[-1] : 0;
	void *block = allocate(size);

	return old ? memcpy(block, old, old_size < size ? old_size : size) : block;
}

void free(void *block)
{
	(void)block;
}

/* The real one is an address too, and Python computes with it. */
pthread_t pthread_self(void)
{
	return 1;
}

/* Valgrind keeps this signal for itself, and tells the program that it is ignored. */
__attribute__((constructor)) static void ignore_last_signal(void)
{
	signal(SIGRTMAX, SIG_IGN);
}

/* Valgrind adds a library of its own to LD_PRELOAD, and programs copy their environment. */
__attribute__((constructor)) static void empty_ld_preload(int argc, char **argv, char **variables)
{
	static const char name[] = "LD_PRELOAD=";

	/* Valgrind's launcher must pass the variable on. */
	if (argc && strstr(argv[0], "valgrind"))
		return;
	for (; *variables; variables++)
		if (!strncmp(*variables, name, strlen(name)))
			(*variables)[strlen(name)] = '\0';
}
