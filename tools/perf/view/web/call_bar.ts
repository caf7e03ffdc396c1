// SPDX-License-Identifier: GPL-2.0-or-later
// The chosen call: its stack, its costs, its captured values and its system calls.
import { Call, Row, rowsOf } from "./api";
import { counted, duration, oddities, UNDECIDED } from "./format";
import { withCall, withFunction } from "./selection";
import { isSet, text } from "./state";
import { link } from "./ui/controls";
import { div, element, span } from "./ui/dom";
import { Pane, Region } from "./ui/region";

const SHOWN_SYSCALLS = 12;

function describeSyscall({ name, path, result }: Row): string {
  return `${name}(${path ?? ""}) = ${result ?? "?"}`;
}

export class CallBar implements Pane {
  private readonly region = new Region("call", (call) => this.show(call));
  readonly root = this.region.root;

  constructor(private readonly onCall: (call: Call) => void) {}

  update(): void {
    this.root.hidden = !isSet("call");
    if (isSet("call")) this.region.ask({ id: text("call"), axis: text("axis") });
    else this.region.forget();
  }

  private show(call: Call): Node {
    const syscalls = rowsOf(call.syscalls);
    const values = [
      ...rowsOf(call.captures).map(({ name, value }) => `${name} = ${JSON.stringify(value)}`),
      ...syscalls.slice(0, SHOWN_SYSCALLS).map(describeSyscall),
      ...syscalls.length > SHOWN_SYSCALLS ? ["…"] : [],
    ];

    this.onCall(call);
    return div("call",
      div("summary",
        element("nav", { attributes: { "aria-label": "Stack" } }, span("",
          ...call.stack.map(({ id, name }) => link(name, withCall(id))),
          link(element("strong", {}, call.name), withFunction(String(call.function))))),
        ...oddities(call.flags).map((oddity, i) =>
          span(i === 0 && call.flags & UNDECIDED ? "tag undecided" : "tag", oddity)),
        call.time > 0 && span("cost", duration(call.time)),
        call.insns > 0 && span("cost", counted(call.insns, "instruction")),
        span("muted", counted(call.branches, "branch", "branches")),
        span("muted", `thread ${call.tid}`)),
      values.length > 0 && div("values", ...values.map((value) => element("code", {}, value))));
  }
}
