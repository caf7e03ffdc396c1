// SPDX-License-Identifier: GPL-2.0-or-later
/* site() calls alpha() until it is patched. Each letter of the argument is one step. */
#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef LIBRARY
__asm__(".text\n"
	".irp name, alpha, beta, delta\n"
	".globl \\name; .type \\name, @function; \\name: .L\\name: ret; .size \\name, 1\n"
	".endr\n"
	".globl site; .type site, @function; site: call .Lalpha; ret; .size site, 6");
#else
static void *library;

static void patch(const char *target)
{
	char *call = dlsym(library, "site");
	int distance = (char *)dlsym(library, target) - (call + 5);

	mprotect((void *)((long)call & ~4095L), 4096, PROT_READ | PROT_WRITE | PROT_EXEC);
	memcpy(call + 1, &distance, sizeof(distance));
}

int main(int argc, char **argv)
{
	for (const char *step = argv[argc - 1]; *step; step++) {
		if (*step == 'o')
			library = dlopen("./library.so", RTLD_NOW);
		else if (*step == 'c')
			dlclose(library);
		else if (*step == 'b' || *step == 'd')
			patch(*step == 'b' ? "beta" : "delta");
		else if (*step == '.')
			((void (*)(void))dlsym(library, "site"))();
		else if (*step == ')')
			_exit(0);
		else if (*step == '(' && fork() && wait(NULL))
			step = strchrnul(step, ')');
	}
	return 0;
}
#endif
