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
		static const unsigned char call_next[] = { 0xe8, 0x0b, 0, 0, 0, 0xc3 };
		static const unsigned char do_nothing[] = { 0x90, 0x90, 0x90, 0x90, 0x90, 0xc3 };

		memcpy(function, i + 1 < argc ? call_next : do_nothing, sizeof(call_next));
		fprintf(map, "%lx %x %s\n", (unsigned long)function, SIZE, argv[i]);
	}
	fclose(map);
	((void (*)(void))(code + SIZE))();
	return 0;
}
