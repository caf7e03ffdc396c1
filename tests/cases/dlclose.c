// SPDX-License-Identifier: GPL-2.0-or-later
// One library is unloaded, and another takes its address.
// build: for n in first second; do gcc -O2 -DNAME=$n -shared -fPIC $SRC -o $n.so; done; gcc -O2 $SRC -o $OUT
// fixed: link
// calls: use > first 2
// calls: use > second 2
#include <dlfcn.h>
#include "case.h"
#ifdef NAME
KEEP void NAME(void) { REPEAT((int)sizeof(__func__)) sink++; }
#else
KEEP void use(const char *path, const char *name)
{
	void *library = dlopen(path, RTLD_LAZY);
	((void (*)(void))dlsym(library, name))();
	dlclose(library);
}
int main(void) { REPEAT(2) { use("./first.so", "first"); use("./second.so", "second"); } return 0; }
#endif
