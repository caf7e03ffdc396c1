/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns the page's selection into a scope, as the options of a report would. */
#pragma once

#include "view/answer/context.h"

/* Copies the parameters that decide the scope of @pane, in a fixed order. */
int selection__extract(struct request *selection, const struct request *request, enum pane pane);
/* Applies the context's selection to its database, which has just been opened. */
int selection__apply(struct context *context, enum pane pane);
