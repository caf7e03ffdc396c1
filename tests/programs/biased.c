// SPDX-License-Identifier: GPL-2.0-or-later
/* Calls common() nine times as often as rare(), in no fixed pattern. */
volatile unsigned int sink;

void common(void)
{
	sink += 3;
}

void rare(void)
{
	sink ^= 5;
}

int main(void)
{
	unsigned long random = 1;

	for (int i = 0; i < 200000; i++) {
		random = random * 6364136223846793005UL + 1;
		if ((random >> 33) % 10)
			common();
		else
			rare();
	}
	return 0;
}
