// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/draw/histogram.h"

#include <string.h>

#include "report/draw/quantity.h"

#define BAR "##############################"

void histogram__print(FILE *out, const struct question *question, const struct distribution *spread)
{
	struct quantity lows[MAX_BUCKETS], highs[MAX_BUCKETS], counts[MAX_BUCKETS];
	int low_width = 0, high_width = 0, count_width = 0;
	int64_t fullest = 1;

	for (size_t i = 0; i < spread->bucket_count; i++) {
		const struct bucket *bucket = &spread->buckets[i];

		lows[i] = quantity__bare_cost(question, bucket->least);
		highs[i] = quantity__bare_cost(question, bucket->most);
		counts[i] = quantity__count(bucket->calls, "%s", "%s");
		low_width = max(low_width, (int)strlen(lows[i].text));
		high_width = max(high_width, (int)strlen(highs[i].text));
		count_width = max(count_width, (int)strlen(counts[i].text));
		fullest = max(fullest, bucket->calls);
	}
	for (size_t i = 0; i < spread->bucket_count; i++) {
		int marks = (int)((spread->buckets[i].calls * (int64_t)strlen(BAR) + fullest - 1) /
				  fullest);

		fprintf(out, "  %*s - %*s  %*s%s%.*s\n", low_width, lows[i].text, high_width,
			highs[i].text, count_width, counts[i].text, marks ? "  " : "", marks, BAR);
	}
}
