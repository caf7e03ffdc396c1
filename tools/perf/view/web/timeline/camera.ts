// SPDX-License-Identifier: GPL-2.0-or-later
// Which part of the axis is in view: moved by wheel, drag and WASD, and kept in the address.
import { Range } from "../selection";
import { amend, pair, text } from "../state";
import { clamp } from "../ui/dom";
import { Glide } from "../ui/glide";

const NARROWEST = 4;
const MARGIN = 0.12;
// Browsers limit how often an address may change.
const SAVE_MILLISECONDS = 150;
// In a second, a held key zooms by e to this power, or pans by this many screens.
const KEY_ZOOM = 3.5;
const KEY_PAN = 1.3;
// A tap counts as this long.
const TAP_SECONDS = 0.08;
const KEY_MOVES: Record<string, [zoom: number, pan: number] | undefined> = {
  KeyW: [-1, 0], KeyS: [1, 0], KeyA: [0, -1], KeyD: [0, 1],
};

export class Camera {
  // Where the keys zoom to, as a share of the width.
  pivot = 0.5;
  private readonly glide: Glide;
  private readonly held = new Set<string>();
  private isKeyMoving = false;
  private length = 1;
  private saved = "";
  private timer = 0;

  constructor(owner: Element, onMove: () => void) {
    this.glide = new Glide(owner, onMove);
    addEventListener("keyup", (event) => this.held.delete(event.code));
    addEventListener("blur", () => this.held.clear());
  }

  get shown(): Range {
    return this.glide.shown;
  }

  get goal(): Range {
    return this.glide.goal;
  }

  reset(length: number): void {
    this.length = Math.max(1, length);
    this.saved = text("view");
    this.glide.jump(this.inAddress());
  }

  // After Back or a link.
  follow(): void {
    if (text("view") === this.saved) return;
    clearTimeout(this.timer);
    this.saved = text("view");
    if (this.saved || !text("call")) this.glide.to(this.inAddress());
  }

  moveTo(range: Range, isInstant = false): void {
    if (isInstant) this.glide.jump(this.within(range));
    else this.glide.to(this.within(range));
    clearTimeout(this.timer);
    this.timer = setTimeout(() => amend({ view: this.save() }), SAVE_MILLISECONDS);
  }

  // The view, as the address should now hold it.
  save(): string {
    const { from, to } = this.goal;
    const digits = to - from < 1e4 ? 2 : 0;

    clearTimeout(this.timer);
    this.saved = [from, to].map((end) => Number(end.toFixed(digits))).join(",");
    return this.saved;
  }

  frame({ from, to }: Range): void {
    this.moveTo({ from: from - MARGIN * (to - from), to: to + MARGIN * (to - from) });
  }

  zoom(factor: number, pivot: number): void {
    const { from, to } = this.goal;
    const width = clamp((to - from) * factor, NARROWEST, this.length);
    const start = from + pivot * (to - from - width);

    this.moveTo({ from: start, to: start + width });
  }

  pan(screens: number): void {
    const { from, to } = this.goal;

    this.moveTo({ from: from + screens * (to - from), to: to + screens * (to - from) });
  }

  // Keys go by their place, so that they form a cross on any keyboard. Returns whether it is one.
  press(event: KeyboardEvent): boolean {
    if (!KEY_MOVES[event.code]) return false;
    if (!event.repeat) this.moveByKey(event.code, TAP_SECONDS);
    this.held.add(event.code);
    if (!this.isKeyMoving) this.keepMoving(performance.now() + 1000 * TAP_SECONDS);
    return true;
  }

  private keepMoving(since: number): void {
    const now = Math.max(since, performance.now());

    this.held.forEach((code) => this.moveByKey(code, Math.min(0.1, (now - since) / 1000)));
    this.isKeyMoving = this.held.size > 0;
    if (this.isKeyMoving) requestAnimationFrame(() => this.keepMoving(now));
  }

  private moveByKey(code: string, seconds: number): void {
    const [zoom, pan] = KEY_MOVES[code] ?? [0, 0];

    if (zoom) this.zoom(Math.exp(zoom * KEY_ZOOM * seconds), this.pivot);
    else this.pan(pan * KEY_PAN * seconds);
  }

  private inAddress(): Range {
    const [from, to] = pair("view") ?? [0, this.length];

    return this.within({ from, to });
  }

  private within({ from, to }: Range): Range {
    const width = Math.min(Math.max(to - from, NARROWEST), this.length);
    const start = clamp((from + to - width) / 2, 0, this.length - width);

    return { from: start, to: start + width };
  }
}
