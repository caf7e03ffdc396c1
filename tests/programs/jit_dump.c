// SPDX-License-Identifier: GPL-2.0-or-later
/* A JIT that logs to a jitdump, and reuses an address. The argument is the rounds of each call. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LOAD, MOVE, DEBUG_INFO };

static FILE *dump;
static long rounds;

#define PUT(type, ...) fwrite((type[]){ __VA_ARGS__ }, sizeof((type[]){ __VA_ARGS__ }), 1, dump)

static void begin_record(uint32_t type, uint32_t size)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	PUT(uint32_t, type, 16 + size);
	PUT(uint64_t, now.tv_sec * 1000000000UL + now.tv_nsec);
}

/* The code is @nops nops, on @line; then "1: dec %rdi; jnz 1b" and "ret", on the next two. */
static void generate(char *at, const char *name, uint64_t nops, uint32_t line)
{
	const uint64_t address = (uint64_t)at, offsets[] = { 0, nops, nops + 5 };

	memset(at, 0x90, nops);
	memcpy(at + nops, (unsigned char[]){ 0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3 }, 6);
	begin_record(DEBUG_INFO, 16 + 3 * (16 + sizeof("toy.js")));
	PUT(uint64_t, address, 3);
	for (uint32_t i = 0; i < 3; i++) {
		PUT(uint64_t, address + offsets[i]);
		PUT(uint32_t, line + i, 0);
		fwrite("toy.js", sizeof("toy.js"), 1, dump);
	}
	begin_record(LOAD, 40 + strlen(name) + 1 + nops + 6);
	PUT(uint64_t, 0, address, address, nops + 6, line);
	fwrite(name, strlen(name) + 1, 1, dump);
	fwrite(at, nops + 6, 1, dump);
	fflush(dump);
}

static void call(char *at, int times)
{
	while (times--)
		((void (*)(long))at)(rounds);
}

int main(int argc, char **argv)
{
	char *at = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
			-1, 0);
	char path[32];

	rounds = atol(argv[argc - 1]);
	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	dump = fopen(path, "w+");
	PUT(uint32_t, 0x4a695444, 1, 40, 62, 0, getpid(), 0, 0, 0, 0);
	if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
		return 1;

	generate(at + 256, "alone", 1, 30);
	call(at + 256, 1);
	generate(at, "first", 1, 10);
	call(at, 2);
	if (!fork()) {
		usleep(50000);
		call(at, 1);
		_exit(0);
	}
	generate(at, "second", 2, 20);
	call(at, 4);

	memcpy(at + 512, at, 8);
	begin_record(MOVE, 48);
	PUT(uint64_t, 0, (uint64_t)at + 512, (uint64_t)at, (uint64_t)at + 512, 8, 20);
	fflush(dump);
	call(at + 512, 1);
	wait(NULL);
	return 0;
}
