// SPDX-License-Identifier: GPL-2.0-or-later
// Light or dark, and the colours that canvases take from the style sheet.

const NAMES = ["panel", "raised", "line", "text", "muted", "accent", "wash", "veil", "frame-text",
  "faded", "syscall", "failed",
  "marker", "danger", "doubt", "outline", "mono", "frame-tone"] as const;
// The kernel, the C library, other libraries, and programs. Each library gets one of its row's.
const HUES: [dso: RegExp, hues: number[]][] = [
  [/^\[|\.ko\b|^vmlinux/, [32]],
  [/^(ld|libc|libm|libpthread)[.-]/, [74]],
  [/\.so\b/, [178, 300, 150, 200, 330]],
  [/./, [252]],
];
const HUE_SPREAD = 16;
const STORAGE_KEY = "theme";

type Theme = Record<typeof NAMES[number], string>;

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const listeners: (() => void)[] = [];
const frameColours = new Map<string, string>();
const hatchings = new Map<string, CanvasPattern>();
let current: Theme;

export function theme(): Theme {
  return current;
}

export function onThemeChange(listener: () => void): void {
  listeners.push(listener);
}

function apply(name: string | null): void {
  document.documentElement.dataset.theme = name ?? (prefersDark.matches ? "dark" : "light");

  const style = getComputedStyle(document.documentElement);

  current = Object.fromEntries(
    NAMES.map((key) => [key, style.getPropertyValue(`--${key}`).trim()])) as Theme;
  frameColours.clear();
  listeners.forEach((listener) => listener());
}

export function startTheme(): void {
  prefersDark.onchange = () => apply(localStorage.getItem(STORAGE_KEY));
  apply(localStorage.getItem(STORAGE_KEY));
}

export function toggleTheme(): void {
  const other = document.documentElement.dataset.theme === "dark" ? "light" : "dark";

  localStorage.setItem(STORAGE_KEY, other);
  apply(other);
}

function hash(text: string): number {
  let sum = 0x811c9dc5;

  for (let i = 0; i < text.length; i++) sum = Math.imul(sum ^ text.charCodeAt(i), 0x1000193);
  return sum >>> 0;
}

function libraryHue(dso: string): number {
  const [, hues] = HUES.find(([pattern]) => pattern.test(dso)) ?? HUES[HUES.length - 1];

  return hues[hash(dso) % hues.length];
}

// The library gives the hue and the name varies it, so a function looks the same in every pane.
export function frameColour(name: string, dso: string): string {
  const key = `${dso}/${name}`;
  let colour = frameColours.get(key);

  if (!colour) {
    const [lightness, chroma] = current["frame-tone"].split(" ").map(Number);
    const vary = (shift: number): number => ((hash(name) >>> shift) & 255) / 127.5 - 1;
    const isKnown = dso !== "" && dso !== "unknown";

    colour = `oklch(${lightness + 0.035 * vary(24)} ${isKnown ? chroma + 0.012 * vary(16) : 0} ` +
      `${libraryHue(dso) + HUE_SPREAD * vary(8)})`;
    frameColours.set(key, colour);
  }
  return colour;
}

// Diagonal stripes, for what the trace could not decide or did not record.
export function hatching(colour: string): CanvasPattern {
  let pattern = hatchings.get(colour);

  if (!pattern) {
    const tile = Object.assign(document.createElement("canvas"), { width: 6, height: 6 });
    const context = tile.getContext("2d") as CanvasRenderingContext2D;

    context.strokeStyle = colour;
    context.lineWidth = 1.5;
    context.stroke(new Path2D("M-1 7L7 -1M-1 1L1 -1M5 7L7 5"));
    pattern = context.createPattern(tile, "repeat") as CanvasPattern;
    hatchings.set(colour, pattern);
  }
  return pattern;
}
