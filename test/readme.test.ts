import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { makeFolder } from "./support/folders.js";

const root = resolve(import.meta.dirname, "..");
const readme = readFileSync(join(root, "README.md"), "utf8");
const blocks = (language) =>
  [...readme.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, code]) => code);

/** A user's project, with some documents and grepfs installed. */
function project() {
  const folder = makeFolder({
    "docs/auth.md": "# Sign in\n\nUse oauth.\n",
    "docs/internal/keys.md": "Rotate oauth keys.\n",
  });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(root, join(folder, "node_modules/grepfs"));
  return folder;
}

test("the library example runs", () => {
  const cwd = project();
  writeFileSync(join(cwd, "example.mjs"), blocks("js")[0]);
  expect(execFileSync(process.execPath, ["example.mjs"], { cwd, encoding: "utf8" })).toBe(
    "./auth.md:3:Use oauth.\n./internal/keys.md:1:Rotate oauth keys.\n\n",
  );
});

test("the command line examples run", () => {
  const define = `set -e; grepfs() { "${process.execPath}" "${root}/dist/cli/main.js" "$@"; }`;
  const script = `${define}\n${blocks("sh").find((code) => code.startsWith("grepfs"))}`;
  expect(execFileSync("bash", ["-c", script], { cwd: project(), encoding: "utf8" })).toMatch(
    /^Indexed 2 files.*\nauth.md\ninternal\/keys.md\nauth.md:\d:.*\ndefault: 2 files/,
  );
});

test("every link between the pages leads somewhere", () => {
  const anchorsOf = (file) =>
    [...readFileSync(file, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const pages = [
    "README.md",
    ...readdirSync(join(root, "docs"))
      .filter((name) => name.endsWith(".md"))
      .map((name) => `docs/${name}`),
  ];
  const broken = pages.flatMap((page) => {
    const prose = readFileSync(join(root, page), "utf8").replace(/```.*?```|`[^`\n]*`/gs, "");
    return [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, path, anchor]) => {
      const file = path ? join(root, dirname(page), path) : join(root, page);
      return existsSync(file) && (!anchor || anchorsOf(file).includes(anchor)) ? [] : `${page}: ${link}`;
    });
  });
  expect(broken).toEqual([]);
});
