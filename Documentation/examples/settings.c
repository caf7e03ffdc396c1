// SPDX-License-Identifier: GPL-2.0-or-later
/* Prints settings given as KEY=VALUE. One kind of argument crashes it. */
#include <stdio.h>

static const char *copy_until(char *to, const char *from, char end)
{
	while (*from && *from != end)
		*to++ = *from++;
	*to = '\0';
	return *from ? from + 1 : from;
}

static void show(const char *key, const char *value)
{
	printf("%s is %s\n", key, value);
}

static void apply_setting(const char *setting)
{
	char key[16];
	const char *value = copy_until(key, setting, '=');

	show(key, value);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		apply_setting(argv[i]);
	return 0;
}
