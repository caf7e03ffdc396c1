// SPDX-License-Identifier: GPL-2.0-or-later
/* Prints the commonest word of a file. It is right, but slower than it should be. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUCKETS 1024

struct word {
	struct word *next;
	int count;
	char text[64];
};

static struct word *table[BUCKETS];

static unsigned int hash(const char *text)
{
	unsigned int sum = 0;

	while (*text)
		sum = sum * 1024 + (unsigned char)*text++;
	return sum % BUCKETS;
}

static struct word *find(struct word *word, const char *text)
{
	while (word && strcmp(word->text, text) != 0)
		word = word->next;
	return word;
}

static struct word *count_word(const char *text)
{
	struct word **bucket = &table[hash(text)], *word = find(*bucket, text);

	if (!word) {
		word = calloc(1, sizeof(*word));
		if (!word)
			abort();
		memcpy(word->text, text, strlen(text));
		word->next = *bucket;
		*bucket = word;
	}
	word->count++;
	return word;
}

int main(int argc, char **argv)
{
	FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
	struct word *commonest = NULL;
	/* Not on the stack, which moves from run to run: strcmp is slower near a page's end. */
	static char text[64];

	if (!file) {
		fputs("usage: words FILE\n", stderr);
		return 2;
	}
	while (fscanf(file, "%63s", text) == 1) {
		struct word *word = count_word(text);

		if (!commonest || word->count > commonest->count)
			commonest = word;
	}
	if (commonest)
		printf("%s: %d\n", commonest->text, commonest->count);
	return fclose(file) != 0;
}
