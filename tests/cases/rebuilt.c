// SPDX-License-Identifier: GPL-2.0-or-later
// A library is replaced under its own name while the program runs. Neither has a build id.
// build: for n in first second; do gcc -O2 -DNAME=$n -shared -fPIC -Wl,--build-id=none $SRC -o $n.so; done; gcc -O2 $SRC -o $OUT
// fixed: link
// calls: use > first 1
// calls: use > second 1
#include <dlfcn.h>
#include <stdio.h>
#include "case.h"
#ifdef NAME
KEEP void NAME(void) { REPEAT((int)sizeof(__func__)) sink++; }
#else
KEEP void use(const char *path, const char *name)
{
	rename(path, "plugin.so");
	void *library = dlopen("./plugin.so", RTLD_LAZY);
	((void (*)(void))dlsym(library, name))();
	dlclose(library);
	remove("plugin.so");
}
int main(void) { use("first.so", "first"); use("second.so", "second"); return 0; }
#endif
