import type { CommandSpec } from "../invocation.js";

/** The commands that we own or wrap. just-bash supplies the rest. */
export const COMMANDS: ReadonlyMap<string, CommandSpec> = new Map<string, CommandSpec>([
  // Search
  ...["grep", "egrep", "fgrep"].map((name): [string, CommandSpec] => [
    name,
    { load: async () => (await import("./grep/grep.js")).grep, usageExitCode: 2, pacesItself: true },
  ]),
  ["rg", { load: async () => (await import("./rg/rg.js")).rg, usageExitCode: 2, pacesItself: true }],
  ["search", { load: async () => (await import("./search.js")).search, usageExitCode: 2, pacesItself: true }],
  // Paths and metadata
  ["url", { load: async () => (await import("./url.js")).url, pacesItself: true }],
  ["ls", { load: async () => (await import("./paths/ls/ls.js")).ls, usageExitCode: 2, pacesItself: true }],
  ["find", { load: async () => (await import("./paths/find/find.js")).find, pacesItself: true }],
  ["tree", { load: async () => (await import("./paths/tree/tree.js")).tree, pacesItself: true }],
  ["du", { load: async () => (await import("./paths/du.js")).du, pacesItself: true }],
  ["stat", { load: async () => (await import("./paths/stat.js")).stat, pacesItself: true }],
  ["file", { load: async () => (await import("./paths/file.js")).file }],
  ["xargs", { load: async () => (await import("./paths/xargs.js")).xargs, pacesItself: true }],
  ["basename", { load: async () => (await import("./paths/names.js")).basename }],
  ["dirname", { load: async () => (await import("./paths/names.js")).dirname }],
  ["realpath", { load: async () => (await import("./paths/names.js")).realpath }],
  ["readlink", { load: async () => (await import("./paths/names.js")).readlink }],
  ["help", { load: async () => (await import("./help.js")).help, pacesItself: true }],
  // Text
  ["cat", { load: async () => (await import("./text/cat.js")).cat, pacesItself: true }],
  ["head", { load: async () => (await import("./text/head-tail.js")).head, pacesItself: true }],
  ["tail", { load: async () => (await import("./text/head-tail.js")).tail, pacesItself: true }],
  ["wc", { load: async () => (await import("./text/wc.js")).wc, pacesItself: true }],
  ["sort", { load: async () => (await import("./text/sort.js")).sort, usageExitCode: 2 }],
  ["uniq", { load: async () => (await import("./text/uniq.js")).uniq }],
  ["cut", { load: async () => (await import("./text/cut.js")).cut }],
  ["tr", { load: async () => (await import("./text/tr.js")).tr }],
  ["column", { load: async () => (await import("./text/column.js")).column }],
  ["nl", { load: async () => (await import("./text/lines.js")).nl }],
  ["tac", { load: async () => (await import("./text/lines.js")).tac }],
  ["rev", { load: async () => (await import("./text/lines.js")).rev }],
  ["seq", { load: async () => (await import("./text/seq.js")).seq }],
  ["yes", { load: async () => (await import("./text/seq.js")).yes }],
  ["paste", { load: async () => (await import("./text/lines.js")).paste }],
  ["fold", { load: async () => (await import("./text/lines.js")).fold }],
  ["comm", { load: async () => (await import("./text/comm-join.js")).comm }],
  ["join", { load: async () => (await import("./text/comm-join.js")).join }],
  ["diff", { load: async () => (await import("./text/diff/diff.js")).diff, usageExitCode: 2 }],
  ["cmp", { load: async () => (await import("./text/cmp.js")).cmp, usageExitCode: 2 }],
  ["od", { load: async () => (await import("./text/dumps.js")).od }],
  ["xxd", { load: async () => (await import("./text/dumps.js")).xxd }],
  ["hexdump", { load: async () => (await import("./text/dumps.js")).hexdump }],
  ["base64", { load: async () => (await import("./text/encodings.js")).base64 }],
  ...["md5sum", "sha1sum", "sha256sum", "sha512sum"].map((name): [string, CommandSpec] => [
    name,
    { load: async () => (await import("./text/encodings.js")).checksum },
  ]),
  ...["expand", "unexpand", "strings"].map((name): [string, CommandSpec] => [
    name,
    { load: async () => (await import("./text/stock.js")).withPrefetch, wrapsOriginal: true },
  ]),
  ["echo", { load: async () => (await import("./text/echo.js")).echo, pacesItself: true }],
  ["printf", { load: async () => (await import("./text/stock.js")).printingBytes, wrapsOriginal: true }],
  // Languages
  ["sed", { load: async () => (await import("./sed/sed.js")).sed, pacesItself: true }],
  ["awk", { load: async () => (await import("./awk/awk.js")).awk }],
  ["gawk", { load: async () => (await import("./awk/awk.js")).awk }],
  ["jq", { load: async () => (await import("./jq/jq.js")).jq }],
  // Writing
  ["rm", { load: async () => (await import("./writers.js")).rm, wrapsOriginal: true }],
  ["chmod", { load: async () => (await import("./writers.js")).chmod, wrapsOriginal: true }],
  ["tee", { load: async () => (await import("./writers.js")).tee }],
  ...["touch", "mkdir", "rmdir", "cp", "mv", "ln"].map((name): [string, CommandSpec] => [
    name,
    { load: async () => (await import("./writers.js")).withPlainErrors, wrapsOriginal: true },
  ]),
]);
