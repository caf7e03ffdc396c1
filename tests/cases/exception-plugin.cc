// An exception leaves a library that was called through a lazy PLT entry, by a tail call.
// build: g++ -O2 -DLIB -shared -fPIC $SRC -o libcase.so; g++ -O2 $SRC -o $OUT $PWD/libcase.so -Wl,-z,lazy
// fixed: link
// calls: main > forward 3
// calls: forward > in_library 3
// calls: main > caught 3
#include "case.h"
extern "C" {
void in_library();
#ifdef LIB
void in_library() { throw 1; }
}
#else
LEAF(caught)
KEEP void forward() { sink++; in_library(); }
}
int main() { REPEAT(3) try { forward(); } catch (...) { caught(); } }
#endif
