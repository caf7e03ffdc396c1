// SPDX-License-Identifier: GPL-2.0-or-later
/* Built with -O0, its calls and loops are as written. An argument adds a call of extra(). */
static volatile int sink;

static void spin(int turns)
{
	do {
		sink++; /* the loop's head */
	} while (--turns);
}

static void light(void)
{
	spin(100);
}

static void heavy(void)
{
	for (int i = 0; i < 3; i++)
		spin(100000);
}

static void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	else
		light();
}

static void extra(void)
{
	spin(5000);
}

int main(int argc, char **argv)
{
	(void)argv;
	heavy();
	if (argc > 1)
		extra();
	descend(9);
	light();
	return 0;
}
