import { FitAddon } from "./addon-fit.mjs";
import { Terminal } from "./xterm.mjs";

const COLOURS = { accent: 34, muted: 90, error: 31 };

/** xterm.js has no option for a nonce, without which the page's policy refuses the styles that it adds. */
export function allowTerminalStyles(): void {
  const { nonce } = document.querySelector("style") as HTMLStyleElement;
  const create = document.createElement.bind(document);
  document.createElement = (name: string) => Object.assign(create(name), name === "style" && { nonce });
}

/** A terminal that fills `host` until `signal` aborts, when it goes with all that it holds. */
export function openTerminal(host: HTMLElement, signal: AbortSignal): Terminal {
  const style = (name: string) => getComputedStyle(host).getPropertyValue(`--${name}`);
  const terminal = new Terminal({
    convertEol: true,
    cursorBlink: true,
    fontFamily: style("mono"),
    fontSize: 13,
    lineHeight: 1.25,
    scrollback: 20_000,
    theme: {
      background: style("page"),
      foreground: style("text"),
      cursor: style("accent"),
      blue: style("accent"),
      green: style("good"),
      red: style("bad"),
      brightRed: style("bad"),
      brightBlack: style("muted"),
      magenta: "#d2a8ff",
      cyan: "#76d5e0",
    },
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  terminal.open(host);
  fit.fit();
  const observer = new ResizeObserver(() => fit.fit());
  observer.observe(host);
  signal.addEventListener("abort", () => {
    observer.disconnect();
    terminal.dispose();
  });
  return terminal;
}

export function paint(colour: keyof typeof COLOURS, text: string): string {
  return `\x1b[${COLOURS[colour]}m${text}\x1b[0m`;
}

/** For text that the server has not made ready for the screen. */
export function withoutControls(text: string): string {
  return text.replace(/\p{Cc}/gu, "\ufffd");
}

export function errorLine(error: unknown): string {
  return `${paint("error", `grepfs: ${withoutControls((error as Error).message)}`)}\n`;
}
