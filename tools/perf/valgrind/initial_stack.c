// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Valgrind starts a program with its own library in LD_PRELOAD, with
 * VALGRIND_LIB after an exec, and with the path as argv[0]. This undoes that.
 *
 * The stack holds argc, the arrays argv, envp and auxv, and above them the
 * strings of the first two, end to end. They are laid out again in the same
 * space, since some programs write their title across it.
 */
#include "valgrind/engine.h"

#include "pub_tool_clientstate.h"

#define PRELOAD "LD_PRELOAD="
#define LIBRARY "VALGRIND_LIB="

static Bool starts_with(const HChar *text, const HChar *prefix)
{
	return VG_STREQN(VG_(strlen)(prefix), text, prefix);
}

/* The variable as the program was meant to get it, or NULL if it was not. */
static HChar *restore_variable(HChar *variable)
{
	HChar *own;

	if (starts_with(variable, LIBRARY))
		return NULL;
	if (!starts_with(variable, PRELOAD))
		return variable;
	own = VG_(strchr)(variable, ':');
	if (!own)
		return NULL;
	VG_(memmove)(variable + VG_(strlen)(PRELOAD), own + 1, VG_(strlen)(own));
	return variable;
}

static void restore_environment(HChar **envp)
{
	HChar **kept = envp;
	UWord *auxv;
	SizeT auxv_words = 2;

	for (; *envp; envp++)
		if (restore_variable(*envp))
			*kept++ = *envp;
	*kept++ = NULL;
	auxv = (UWord *)(envp + 1);
	while (auxv[auxv_words - 2])
		auxv_words += 2;
	VG_(client_auxv) = VG_(memmove)(kept, auxv, auxv_words * sizeof(UWord));
}

/* Of the strings from @first to before @end, with the NULL between the two arrays. */
static SizeT total_size(HChar **first, HChar **end)
{
	SizeT size = 0;

	for (; first < end; first++)
		size += *first ? VG_(strlen)(*first) + 1 : 0;
	return size;
}

static void pack_strings(HChar **first, HChar **end, HChar *space)
{
	SizeT size = total_size(first, end), used = 0;
	HChar *packed = VG_(malloc)("perf-db.strings", size);

	for (; first < end; first++) {
		if (!*first)
			continue;
		VG_(strcpy)(packed + used, *first);
		*first = space + used;
		used += VG_(strlen)(packed + used) + 1;
	}
	VG_(memcpy)(space, packed, size);
	VG_(free)(packed);
}

void initial_stack__restore(Addr stack, const HChar *argv0)
{
	HChar **argv = (HChar **)stack + 1, **envp = argv + *(const UWord *)stack + 1;
	HChar *space = argv[0];
	SizeT room = total_size(argv, (HChar **)VG_(client_auxv));
	HChar **end;

	restore_environment(envp);
	end = (HChar **)VG_(client_auxv);
	/* A script's argv[0] is its interpreter, and is right as it is. */
	if (argv0 && VG_STREQ(argv[0], VG_(args_the_exename)) &&
	    VG_(strlen)(argv0) + 1 + total_size(argv + 1, end) <= room)
		argv[0] = (HChar *)argv0;
	pack_strings(argv, end, space);
}
