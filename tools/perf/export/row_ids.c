// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/row_ids.h"

#include <errno.h>

uint32_t row_ids__find(const struct row_ids *ids, const void *entity)
{
	const uint32_t *id = hash__find(&ids->by_address, (uintptr_t)entity, 0);

	return id ? *id : 0;
}

int row_ids__add(struct row_ids *ids, const void *entity, uint32_t id)
{
	uint32_t *kept = hash__find_or_add(&ids->by_address, (uintptr_t)entity, 0, &ids->memory,
					   sizeof(*kept));

	if (!kept)
		return -ENOMEM;
	*kept = id;
	return 0;
}

void row_ids__free(struct row_ids *ids)
{
	hash__free(&ids->by_address);
	arena__free(&ids->memory);
}
