// SPDX-License-Identifier: GPL-2.0-or-later
/* Inlined functions that call real ones, and a branch that is taken one time in four. */
#define INLINED static inline __attribute__((always_inline))
#define CALLED __attribute__((noipa))

static volatile long sink, never;

CALLED static void flush(void)
{
	sink = 0;
}

INLINED void mix(long value)
{
	sink ^= value; /* mixes */
}

INLINED void checksum(int size)
{
	for (int i = 0; i < size; i++) {
		mix(i);
		if (i % 4) /* decides */
			sink++; /* three in four */
		if (never)
			sink--; /* not reached */
	}
	flush();
}

INLINED void log_it(void)
{
	flush();
	flush();
	flush();
}

CALLED static void request(int size)
{
	checksum(size); /* inlines */
	log_it();
	sink++;
}

CALLED static void retry(void)
{
	request(40);
	sink++;
}

int main(void)
{
	request(1000);
	retry();
	return 0;
}
