// Overloads, templates and virtual calls keep apart, under readable names.
// build: g++ -O2 $SRC -o $OUT
// calls: main > shapes::area(int) 2
// calls: main > shapes::area(double) 1
// calls: main > void twice<long>(long) 1
// calls: main >> Both::second() 3
// calls: Both::second() > leaf() 3
// calls: void twice<long>(long) > leaf() 2
#include "case.h"
LEAF(leaf)
namespace shapes {
KEEP void area(int side) { sink += side; }
KEEP void area(double side) { sink += side; }
}
template <class T> KEEP void twice(T n) { leaf(); leaf(); sink += n; }
struct First { virtual void first() {} };
struct Second { virtual void second() = 0; };
struct Both : First, Second { void second() override; } both;
KEEP void Both::second() { leaf(); sink++; }
Second *volatile pointer = &both;
int main() { shapes::area(1); shapes::area(2); shapes::area(.5); twice(1L); REPEAT(3) pointer->second(); }
