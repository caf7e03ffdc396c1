/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Describes the parts of a sample as perf does. The text output and the Python API share this. */
#pragma once

#include <inttypes.h>

#include "session/sample.h"
#include "text/instruction.h"
#include "text/phrase.h"

#define UNKNOWN_NAME "[unknown]"

/* NULL where perf would know no symbol, as in stripped code. */
const char *location__symbol_name(struct location location);
/* UNKNOWN_NAME where nothing is mapped. */
const char *location__dso_name(struct location location);

/* Whether each sample of the event is one taken branch. */
bool event__is_branch(const struct event *event);
/* Whether perf looks up a symbol for its samples' "addr": for branches and page faults. */
bool event__has_target(const struct event *event);

/* perf's "addr": the target of a branch, or else the sampled data address. */
uint64_t sample__addr(const struct sample *sample);
/* The location of that address. */
struct location sample__target(const struct sample *sample);
/* The location of any @address in the sample's thread. */
struct location sample__resolve(const struct sample *sample, uint64_t address);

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
