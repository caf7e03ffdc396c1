// SPDX-License-Identifier: GPL-2.0-or-later
// A part of the page that shows the answer to one question, or why there is none.
import { AnswerTo, ask, encode, Query, Topic } from "../api";
import { sentence } from "../format";
import { div, element, fill, focusWithin } from "./dom";
import { Noted, setNotes } from "./notes";

export interface Pane {
  readonly root: HTMLElement;
  // Follows the state. Called only while the pane is on show.
  update(): void;
  // Called in place of that while it is hidden.
  updateHidden?(): void;
}

export function emptyMessage(message: string): HTMLElement {
  // Options are set apart, and so never broken at a dash.
  const parts = sentence(message).split(/(?<= )(--?[a-z][\w-]*)/);

  return element("div", { className: "empty", attributes: { role: "status" } },
    ...parts.map((part, i) => (i % 2 ? element("code", {}, part) : part)));
}

function keyOf(query: Query, body = ""): string {
  return `${encode(query)} ${body}`;
}

export class Region<T extends Topic> {
  readonly root: HTMLElement;
  private readonly body = div("body");
  private question: string | null = null;
  private request = new AbortController();

  // `show` gives the element that holds the answer. It may be the same one each time.
  constructor(private readonly topic: T, private readonly show: (answer: AnswerTo<T>) => Node,
    private readonly onFailure?: () => void) {
    this.root = div(`region ${topic}-region`, this.body);
  }

  get isBusy(): boolean {
    return this.root.hasAttribute("aria-busy");
  }

  // Does nothing if that is the question on show, and drops any other that is under way.
  async ask(query: Query, body?: string): Promise<void> {
    const question = keyOf(query, body);

    if (question === this.question) return;
    this.forget();
    this.question = question;
    this.root.setAttribute("aria-busy", "true");

    const { signal } = this.request;

    try {
      const answer = await ask(this.topic, query, signal, body);

      if (!signal.aborted) this.finish(this.show(answer), answer);
    } catch (error) {
      if (signal.aborted) return;
      this.onFailure?.();
      this.finish(emptyMessage((error as Error).message));
    }
  }

  // Drops a question that is under way, unless it is this one.
  keepOnly(query: Query): void {
    if (this.isBusy && keyOf(query) !== this.question) this.forget();
  }

  // Drops the question, and shows a message in place of its answer.
  say(message: string): void {
    this.forget();
    this.finish(emptyMessage(message));
  }

  forget(): void {
    this.request.abort();
    this.request = new AbortController();
    this.question = null;
    this.root.removeAttribute("aria-busy");
  }

  private finish(content: Node, noted: Noted = { notes: [] }): void {
    if (this.body.firstChild !== content) fill(this.body, content);
    setNotes(this.root, noted);
    if (this.root.parentElement?.matches(":focus")) focusWithin(this.root.parentElement);
    this.root.removeAttribute("aria-busy");
  }
}
