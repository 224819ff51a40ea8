import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";

function listEntries(folder, isWanted) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter(isWanted)
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .sort();
}

/** Every regular file under `folder`, by relative path. */
export const listFiles = (folder) => listEntries(folder, (entry) => entry.isFile());

/** The index holds a copy of what lies behind each symbolic link, which grep -r and ripgrep do not follow. */
export function linkCopyFilter(folder) {
  const links = listEntries(folder, (entry) => entry.isSymbolicLink()).map((path) => `./${path}`);
  const isBehind = (line, link) => line.startsWith(link) && /^(?:$|[/:]|-\d+-)/.test(line.slice(link.length));
  return (output) =>
    output
      .split("\n")
      .filter((line) => !links.some((link) => isBehind(line, link)))
      .join("\n");
}

/** So that the workspace holds the same files as the folder that the peers read. */
export const INDEX_EVERYTHING = { ignoreFiles: false, include: ["**"], allowSecrets: ["**"] };

export function seededRandom(seed) {
  let state = seed;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  return { below, pick: (list) => list[below(list.length)] };
}

const SAMPLED_FILES = 1500;

/** Words and lines of a sample of the folder's text files, for making queries. */
export function sampleText(folder, paths, random) {
  const fileCounts = new Map();
  const lines = [];
  for (let i = 0; i < SAMPLED_FILES; i++) {
    const text = readFileSync(join(folder, random.pick(paths)), "latin1").slice(0, 100_000);
    if (text.includes("\0")) continue;
    for (const word of new Set(text.match(/\b[A-Za-z][a-z]{3,15}\b/g)))
      fileCounts.set(word, (fileCounts.get(word) ?? 0) + 1);
    const wordy = text.match(/^.*?(?:\b[a-z]{3,} ){3}[a-z]{3,}\b.*$/gm) ?? [];
    if (wordy.length > 0) lines.push(random.pick(wordy));
  }
  const ranked = [...fileCounts].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)).map(([word]) => word);
  return { lines, common: ranked.slice(0, 200), middling: ranked.slice(200, 3000), rare: ranked.slice(3000) };
}
