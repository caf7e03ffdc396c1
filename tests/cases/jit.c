// SPDX-License-Identifier: GPL-2.0-or-later
// Generated code, named through perf's /tmp/perf-PID.map convention.
// build: gcc -O2 $SRC -o $OUT
// calls: main > jitted 10
// calls: main > after 1
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include "case.h"
KEEP void after(void) { sink++; }
int main(void)
{
	char path[40], *code = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(code, "\x90\xc3", 2);
	mprotect(code, 4096, PROT_READ | PROT_EXEC);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	FILE *map = fopen(path, "w");
	fprintf(map, "%lx 2 jitted\n", (unsigned long)code);
	fclose(map);
	for (volatile int i = 0; i < 10; i++)
		((void (*)(void))code)();
	after();
	return 0;
}
