// SPDX-License-Identifier: GPL-2.0-or-later
// A canvas that follows its element's size and the screen's density, and paints once a frame.
import { shortened } from "../format";
import { element } from "./dom";
import { onThemeChange, theme } from "./theme";

export interface Point {
  x: number;
  y: number;
}

const SHORTEST_LABEL = 4;

export class Surface {
  readonly canvas: HTMLCanvasElement;
  readonly context: CanvasRenderingContext2D;
  private isScheduled = false;
  private letterWidth = 1;

  constructor(label: string, private readonly paint: () => void, onResize?: () => void) {
    this.canvas = element("canvas", { attributes: { role: "img", "aria-label": label } });
    this.context = this.canvas.getContext("2d") as CanvasRenderingContext2D;
    new ResizeObserver(() => {
      onResize?.();
      this.paintNow();
    }).observe(this.canvas);
    onThemeChange(() => this.repaint());
  }

  get width(): number {
    return this.canvas.clientWidth;
  }

  get height(): number {
    return this.canvas.clientHeight;
  }

  repaint(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    requestAnimationFrame(() => {
      this.isScheduled = false;
      this.paintNow();
    });
  }

  pointOf(event: MouseEvent): Point {
    const { left, top } = this.canvas.getBoundingClientRect();

    return { x: event.clientX - left, y: event.clientY - top };
  }

  box(colour: string | CanvasPattern, x: number, y: number, width: number, height: number): void {
    this.context.fillStyle = colour;
    this.context.fillRect(x, y, width, height);
  }

  outline(colour: string, x: number, y: number, width: number, height: number): void {
    this.context.strokeStyle = colour;
    this.context.lineWidth = 1.5;
    this.context.strokeRect(x + 0.75, y + 0.75, Math.max(width - 1.5, 0.5), height - 1.5);
  }

  // As much of the text as fits. The font is of fixed width, so nothing needs measuring.
  label(colour: string, text: string, x: number, middle: number, room: number): void {
    const letters = Math.floor(room / this.letterWidth);

    if (letters < Math.min(SHORTEST_LABEL, text.length)) return;
    this.context.fillStyle = colour;
    this.context.fillText(shortened(text, letters), x, middle + 0.5, room);
  }

  textWidth(text: string): number {
    return text.length * this.letterWidth;
  }

  private paintNow(): void {
    const { canvas, context, width, height } = this;
    const [columns, rows] = [width, height].map((size) => Math.round(size * devicePixelRatio));

    if (!width || !height) return;
    if (canvas.width !== columns || canvas.height !== rows) {
      canvas.width = columns;
      canvas.height = rows;
    }
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, width, height);
    context.font = `11px ${theme().mono}`;
    context.textBaseline = "middle";
    this.letterWidth = context.measureText("m").width + 0.01;
    this.paint();
  }
}
