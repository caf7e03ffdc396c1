/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns a log's entries into PT packets one for one, without looking at the program's code. */
#pragma once

#include "record/software/pt_writer.h"
#include "record/software/thread_log.h"
#include "record/software/calibration.h"

/*
 * Takes entries from @bytes up to the first message, or as many as the room that is
 * reserved in the buffer allows. An entry that is cut short ends it as a message does.
 */
void packer__pack(struct pt_writer *pt, const struct calibration *clock, struct log_bytes *bytes);
