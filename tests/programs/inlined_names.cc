// SPDX-License-Identifier: GPL-2.0-or-later
/* Inlined functions that are easily taken for one another, or for a part of themselves. */
#include <algorithm>
#include <cstdlib>

#define INLINED inline __attribute__((always_inline))

static volatile int sink;

namespace app
{
static INLINED void work(int rounds)
{
	for (int i = 0; i < rounds; i++)
		sink = i;
}

static void (*volatile call_work)(int) = work;

template <class F> static INLINED void twice(F f)
{
	f();
	f();
}
} // namespace app

namespace
{
struct Reader {
	static INLINED void run()
	{
		sink = 1;
	}
};

struct Writer {
	static INLINED void run()
	{
		sink = 2;
	}
};
} // namespace

int main(int, char **argv)
{
	int numbers[] = { 3, sink, 2, 9, 4 };

	app::work(atoi(argv[1]));
	app::call_work(3);
	Reader::run();
	Writer::run();
	std::sort(numbers, numbers + 5, [](int a, int b) { return a % 7 > b % 7; });
	/* clang-format off */
	app::twice([]() __attribute__((always_inline)) { Reader::run(); sink = 3; }); /* nested */
	/* clang-format on */
	sink = numbers[0];
}
