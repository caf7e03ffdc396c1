/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why a process cannot be attached to, and what to do about it. */
#pragma once

#include "base/error.h"
#include "record/attach/code.h"

/* These return 0 or -errno, and describe the cause without naming the process. */
int refusal__check_process(pid_t pid, struct error *error);
int refusal__check_stopped(const struct target *target, const struct target_code *code,
			   struct error *error);
/* For an error of ptrace, or of opening the process's memory. Returns @err. */
int refusal__explain(pid_t pid, int err, struct error *error);
