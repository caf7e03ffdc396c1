// SPDX-License-Identifier: GPL-2.0-or-later
// esbuild gives the text of a Markdown file.
declare module "*.md" {
  const text: string;
  export default text;
}
