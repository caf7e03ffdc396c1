// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "base/cursor.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/vector.h"
#include "check.h"

static void hash_agrees_with_an_array(void)
{
	char present[512] = { 0 };
	struct hash hash = { 0 };

	for (uint64_t step = 0; step < 100000; step++) {
		uint64_t random = hash__mix(step, 1), key = random % sizeof(present);

		CHECK(hash__find(&hash, key, ~key) == (present[key] ? &present[key] : NULL));
		present[key] = (char)(random >> 20 & 1);
		if (present[key])
			CHECK(!hash__put(&hash, key, ~key, &present[key]));
		else
			hash__remove(&hash, key, ~key);
	}
	hash__free(&hash);
}

static void vector_keeps_its_items(void)
{
	VECTOR(int) numbers = { 0 };
	int sum = 0;

	for (int i = 1; i <= 100; i++)
		CHECK(!vector__push(&numbers, i));
	vector__for_each(number, &numbers)
		sum += *number;
	CHECK(sum == 5050);
	vector__free(&numbers);
}

static void cursor_stops_at_its_end(void)
{
	struct cursor cursor = cursor__over("\1\2\3\4\5", 5);

	CHECK(cursor__u16(&cursor) == 0x0201);
	cursor.swapped = true;
	CHECK(cursor__u16(&cursor) == 0x0304 && !cursor.overrun);
	CHECK(cursor__u16(&cursor) == 0 && cursor.overrun);
	CHECK(!cursor__take_array(&cursor, 1ULL << 61, 8));
}

static void cursor_reads_strings_and_leb128(void)
{
	struct cursor cursor = cursor__over("ab\0\xe5\x8e\x26\x7fxy", 9);
	const char *string = cursor__c_string(&cursor);

	CHECK(string && !strcmp(string, "ab"));
	CHECK(cursor__leb128(&cursor, false) == 624485);
	CHECK(cursor__leb128(&cursor, true) == UINT64_MAX);
	CHECK(!cursor__c_string(&cursor) && cursor.overrun);
}

static void check_text(const char *bytes, const char *expected)
{
	char *text = text__from_bytes(bytes, strlen(bytes));

	CHECK(text && !strcmp(text, expected));
	free(text);
}

int main(void)
{
	hash_agrees_with_an_array();
	vector_keeps_its_items();
	cursor_stops_at_its_end();
	cursor_reads_strings_and_leb128();
	check_text("gr\xc3\xbcn\\n", "gr\xc3\xbcn\\n");
	check_text("\xff\\xff", "\\xff\\x5cxff");
	check_text("\xc0\x80\xed\xa0\x80\xe2\x82", "\\xc0\\x80\\xed\\xa0\\x80\\xe2\\x82");
	return 0;
}
