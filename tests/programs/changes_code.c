// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A program or a library whose only busy function is called NAME. Each line of input is an order:
 * "spin", "exec PATH", "load PATH" (which unloads the last one) or "call". A line of output says
 * when it is done.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static __attribute__((noinline)) void NAME(void)
{
	for (clock_t end = clock() + CLOCKS_PER_SEC / 25; clock() < end;)
		for (volatile int i = 0; i < 300000; i++) {
		}
}

void entry(void)
{
	NAME();
}

int main(void)
{
	char line[256], path[256];
	void *library = NULL;

	while (puts("done") >= 0 && !fflush(stdout) && fgets(line, sizeof(line), stdin)) {
		if (sscanf(line, "exec %255s", path) == 1) {
			execl(path, path, NULL);
		} else if (sscanf(line, "load %255s", path) == 1) {
			if (library)
				dlclose(library);
			library = dlopen(path, RTLD_NOW);
		} else if (*line == 'c') {
			((void (*)(void))dlsym(library, "entry"))();
		} else {
			entry();
		}
	}
	return 0;
}
