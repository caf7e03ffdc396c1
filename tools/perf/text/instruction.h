/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads and shows one x86 instruction of the recorded program. */
#pragma once

#include <stdio.h>

#include "machine/dso.h"

#define INSTRUCTION_MAX 15

struct instruction {
	uint8_t bytes[INSTRUCTION_MAX];
	size_t size; /* 0 if it could not be read, and then the other fields are not valid */
	bool is_32_bit;
	bool can_branch;
};

/* @arch is the recording's. One that is NULL is taken to be x86. */
bool arch__is_x86(const char *arch);
struct instruction instruction__read(struct location at, const char *arch);
/* In AT&T syntax, as objdump has it. @ip is where it ran. Returns the number of characters. */
int instruction__print_assembly(const struct instruction *instruction, uint64_t ip, FILE *out);
