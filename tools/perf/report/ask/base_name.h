/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#define CUT_AT(name, suffix) "instr(" name " || '" suffix "', '" suffix "')"
#define HEX_4 "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]"

/*
 * In SQL, a function's name without what differs from build to build: Rust's hash, and the suffix
 * of a compiler's clone, as in "f.constprop.0" or "f(int) [clone .isra.0]". It is plain SQL, so
 * that any client can run what "--sql" prints.
 */
/* clang-format off */
#define BASE_NAME(name) \
	"CASE WHEN " name " GLOB '*::h" HEX_4 HEX_4 HEX_4 HEX_4 "'\n" \
	"    THEN substr(" name ", 1, length(" name ") - 19)\n" \
	"    WHEN " name " GLOB '*.[0-9]*' OR instr(" name ", ' [clone ') THEN substr(" name ", 1, min(\n" \
	"      " CUT_AT(name, " [clone ") ", " CUT_AT(name, ".constprop.") ",\n" \
	"      " CUT_AT(name, ".isra.") ", " CUT_AT(name, ".part.") ",\n" \
	"      " CUT_AT(name, ".lto_priv.") ", " CUT_AT(name, ".llvm.") ",\n" \
	"      " CUT_AT(name, ".specialized.") ", " CUT_AT(name, ".__uniq.") ") - 1)\n" \
	"    ELSE " name " END"
/* clang-format on */
