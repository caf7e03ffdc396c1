/* SPDX-License-Identifier: GPL-2.0-or-later */
/* perf's words for the parts of a sample, which its text output and its Python API share. */
#pragma once

#include <inttypes.h>

#include "session/sample.h"

#define UNKNOWN_NAME "[unknown]"
#define INSTRUCTION_MAX 15

/* Long enough for 64 registers. What does not fit is cut. */
struct phrase {
	size_t size;
	char text[2048];
};

void phrase__clear(struct phrase *phrase);
void phrase__add(struct phrase *phrase, const char *format, ...) PRINTF_LIKE(2, 3);

/* NULL where perf would know no symbol, as in stripped code. */
const char *location__symbol_name(struct location location);
/* UNKNOWN_NAME where nothing is mapped. */
const char *location__dso_name(struct location location);

/* Every sample is one taken branch. */
bool event__is_branch(const struct event *event);
/* The "addr" of its samples has a symbol. */
bool event__has_target(const struct event *event);

uint64_t sample__addr(const struct sample *sample);
struct location sample__target(const struct sample *sample);
struct location sample__resolve(const struct sample *sample, uint64_t address);
/* Returns the length of the x86 instruction at the sample's ip; 0 if it cannot be read. */
size_t sample__instruction(const struct sample *sample, const char *arch,
			   uint8_t bytes[INSTRUCTION_MAX]);

/* Each of these fills @phrase and returns its text. */
const char *describe__flag_letters(struct phrase *phrase, uint32_t flags);
const char *describe__flags(struct phrase *phrase, uint32_t flags);
const char *describe__registers(struct phrase *phrase, const struct register_dump *dump,
				const char *arch);
const char *describe__data_source(struct phrase *phrase, uint64_t data_src);
/* Empty if the sample's data is too short for its kind. */
const char *describe__synth(struct phrase *phrase, const struct sample *sample);

/* 'P'redicted, 'M'ispredicted or '-'. */
char describe__prediction(const struct perf_branch_entry *entry);
const char *describe__branch_type(const struct perf_branch_entry *entry);
