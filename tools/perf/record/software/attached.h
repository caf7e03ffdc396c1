/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A tracee that the keeper has put the engine into, and what it had before. */
#pragma once

#include "record/software/state.h"

/* The tracee takes these over from the keeper, and closes its earlier socket. */
void attached__adopt(struct tracee *tracee, int socket, const struct found_process *found);
/* Answers an ENGINE_EXEC, and if the exec succeeds, takes the new program's socket. */
int attached__follow_exec(struct tracee_thread *thread, const char *path,
			  struct engine_answer answer);

/* Before a question is dealt with: gives an ENGINE_MAP the file that the engine has not opened. */
void attached__add_file(struct tracee *tracee, struct question *question);
/* After it. Once all threads and mappings are known, their names and open calls are written. */
void attached__note_question(struct tracee *tracee, const struct question *question);
