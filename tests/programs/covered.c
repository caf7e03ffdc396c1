// SPDX-License-Identifier: GPL-2.0-or-later
/* Lines, functions and branches, some of which are never executed. */
volatile int even, odd, never;

int unused(int n)
{
	if (n > 3)
		return never;
	return odd;
}

int collatz(int n)
{
	int steps = 0;

	while (n != 1) {
		if (n % 2 && n > 1)
			n = 3 * n + 1;
		else
			n /= 2;
		steps++;
	}
	return steps;
}

int depth(int n)
{
	if (n == 0)
		return 0;
	return depth(n - 1) + 1;
}

int main(void)
{
	for (int i = 1; i < 8; i++) {
		if (collatz(i) % 2)
			odd++;
		else
			even++;
	}
	if (never)
		unused(1);
	return depth(5) - 5;
}
