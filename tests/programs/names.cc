/* Functions whose names and bounds are easy to get wrong. It is compiled twice, once with -DTWIN. */
#include <cstdio>
#include <cstring>
#include <stdexcept>

#define KEEP __attribute__((noinline, used))

extern "C" {
KEEP __attribute__((cold, weak)) void complain(int n)
{
	printf("%d\n", n);
}

KEEP static int twin(int n)
{
	for (int i = 0; i < n; i++)
		if (getchar() == __LINE__) {
			complain(i);
			complain(n);
		}
	return n;
}
}

#ifndef TWIN
namespace shapes
{
KEEP int area(int side)
{
	if (side < 0)
		throw std::range_error("negative");
	return side * side;
}

KEEP double area(double side)
{
	return side * side;
}
} // namespace shapes

asm(".text\n.globl sizeless\nsizeless: nop; nop; ret\n.globl next\nnext: ret");

int main(int argc, char **argv)
{
	try {
		return shapes::area(argc) + twin(strlen(argv[0]));
	} catch (const std::exception &error) {
		puts(error.what());
	}
	return 0;
}
#endif
