// SPDX-License-Identifier: GPL-2.0-or-later
/* Generates a function for each argument, named so in the perf map. Each calls the next. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SIZE 16

int main(int argc, char **argv)
{
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[32];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (!map || code == MAP_FAILED)
		return 1;
	for (int i = 1; i < argc; i++) {
		char *function = code + (size_t)i * SIZE;

		/* call next; ret */
		memcpy(function, i + 1 < argc ? "\xe8\x0b\0\0\0\xc3" : "\x90\x90\x90\x90\x90\xc3",
		       6);
		fprintf(map, "%lx %x %s\n", (unsigned long)function, SIZE, argv[i]);
	}
	fclose(map);
	((void (*)(void))(code + SIZE))();
	return 0;
}
