/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Shows @address with $BROWSER, or with xdg-open on a desktop. Without either, does nothing. */
void browser__open(const char *address);
