// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: secrets [COREDUMP_FILTER]
 *
 * Fills a page of each kind of memory with one letter, and crashes.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096L

static char *map(long pages, int flags, int fd)
{
	return mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE, flags, fd, 0);
}

int main(int argc, char **argv)
{
	static char in_data[PAGE] __attribute__((aligned(PAGE))) = "not empty";
	char *pages = map(4, MAP_PRIVATE | MAP_ANONYMOUS, -1);
	int fd = open("shared-file", O_RDWR | O_CREAT, 0600);
	FILE *filter = argc > 1 ? fopen("/proc/self/coredump_filter", "w") : NULL;

	if (ftruncate(fd, PAGE) || (filter && (fputs(argv[1], filter) < 0 || fclose(filter))))
		return 1;
	for (int i = 0; i < 4; i++)
		memset(pages + i * PAGE, 'A' + i, PAGE);
	memset(in_data, 'E', PAGE);
	memset(map(1, MAP_SHARED | MAP_ANONYMOUS, -1), 'F', PAGE);
	memset(map(1, MAP_SHARED, fd), 'G', PAGE);

	madvise(pages + PAGE, 2 * PAGE, MADV_DONTDUMP);
	madvise(pages + 2 * PAGE, PAGE, MADV_DODUMP);
	madvise(in_data, PAGE, MADV_DONTDUMP);
	__builtin_trap();
}
