// SPDX-License-Identifier: GPL-2.0-or-later
// The queries of the manual's cookbook, each with the first sentence of the text before it.
// One that follows a shell command needs that command's result, and is left out.
import page from "../../../../../Documentation/cookbook.md";

export interface Chapter {
  title: string;
  recipes: { title: string; sql: string }[];
}

const RECIPE = /^((?:[^\n`<].*\n)+)\n(?:<!--.*\n)?```sql\n([^]*?)\n```$/gm;

export function cookbook(): Chapter[] {
  return page.split(/^## /m).slice(1).map((section) => ({
    title: section.slice(0, section.indexOf("\n")),
    recipes: [...section.matchAll(RECIPE)].map(([, prose, sql]) => ({
      title: prose.replace(/\s+/g, " ").replace(/`/g, "").split(/[.:] /)[0],
      sql,
    })),
  })).filter(({ recipes }) => recipes.length);
}
