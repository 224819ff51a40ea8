const SAFE = /^(?![#~]|[{}]$)[\w%+,\-./@\]#~{}\u00a0-\u{10ffff}]+$/u;
const CONTROL_ESCAPES: Record<string, string> = {
  "\x07": "a",
  "\b": "b",
  "\t": "t",
  "\n": "n",
  "\v": "v",
  "\f": "f",
  "\r": "r",
};

/** A file name as coreutils shows it after words such as "cannot open": always in quotes. */
export function quoteName(name: string): string {
  if (name.includes("'") && !/[\0-\x1f\x7f"$`\\!*?[(){}<>|&;^=]/.test(name)) return `"${name}"`;
  const quoted = name
    .replaceAll("'", `'\\''`)
    .replace(/[\0-\x1f\x7f]+/g, (run) => `'$'${[...run].map(escapeControl).join("")}''`);
  return /[\0-\x1f\x7f]$/.test(name) ? `'${quoted.slice(0, -1)}` : `'${quoted}'`;
}

/** A file name as coreutils shows it at the start of a message: in quotes only if a shell would need them. */
export function quoteNameIfNeeded(name: string): string {
  return SAFE.test(name) ? name : quoteName(name);
}

function escapeControl(char: string): string {
  return `\\${CONTROL_ESCAPES[char] ?? char.charCodeAt(0).toString(8).padStart(3, "0")}`;
}
