import { ArgumentParser, type Arguments } from "../../arguments.js";

/** Each switch: the spellings that turn it on, and those that turn it off. */
const SWITCHES = {
  binary: ["--binary", "--no-binary"],
  byteOffset: ["-b --byte-offset", "--no-byte-offset"],
  column: ["--column", "--no-column"],
  crlf: ["--crlf", "--no-crlf"],
  dotAll: ["--multiline-dotall", "--no-multiline-dotall"],
  fixed: ["-F --fixed-strings", "--no-fixed-strings"],
  globsIgnoreCase: ["--glob-case-insensitive", "--no-glob-case-insensitive"],
  heading: ["--heading", "--no-heading"],
  hidden: ["-. --hidden", "--no-hidden"],
  hybrid: ["--auto-hybrid-regex", "--no-auto-hybrid-regex"],
  ignore: ["--ignore", "--no-ignore"],
  ignoreDot: ["--ignore-dot", "--no-ignore-dot"],
  ignoreFiles: ["--ignore-files", "--no-ignore-files"],
  ignoreFilesIgnoreCase: ["--ignore-file-case-insensitive", "--no-ignore-file-case-insensitive"],
  ignoreParent: ["--ignore-parent", "--no-ignore-parent"],
  ignoreVcs: ["--ignore-vcs", "--no-ignore-vcs"],
  includeZero: ["--include-zero", "--no-include-zero"],
  invert: ["-v --invert-match", "--no-invert-match"],
  json: ["--json", "--no-json"],
  lineNumber: ["-n --line-number", "-N --no-line-number"],
  messages: ["--messages", "--no-messages"],
  mmap: ["--mmap", "--no-mmap"],
  multiline: ["-U --multiline", "--no-multiline"],
  pcre2: ["-P --pcre2", "--no-pcre2"],
  preview: ["--max-columns-preview", "--no-max-columns-preview"],
  requireGit: ["--require-git", "--no-require-git"],
  searchZip: ["-z --search-zip", "--no-search-zip"],
  sortFiles: ["--sort-files", "--no-sort-files"],
  stats: ["--stats", "--no-stats"],
  text: ["-a --text", "--no-text"],
  trim: ["--trim", "--no-trim"],
  unicode: ["--unicode --pcre2-unicode", "--no-unicode --no-pcre2-unicode"],
  withName: ["-H --with-filename", "-I --no-filename"],
} as const;

const OTHERS = {
  after: "-A --after-context=",
  before: "-B --before-context=",
  color: "--color=",
  colorStyle: "--colors --hyperlink-format=",
  context: "-C --context=",
  contextMark: "--field-context-separator=",
  count: "-c --count",
  countMatches: "--count-matches",
  encoding: "-E --encoding=",
  engine: "--engine=",
  file: "-f --file=",
  files: "--files",
  glob: "-g --glob=",
  help: "-h --help",
  iglob: "--iglob=",
  ignoreFile: "--ignore-file=",
  insensitive: "-i --ignore-case",
  line: "-x --line-regexp",
  matched: "-l --files-with-matches",
  matchMark: "--field-match-separator=",
  maxColumns: "-M --max-columns=",
  maxCount: "-m --max-count=",
  maxDepth: "-d --max-depth --maxdepth=",
  maxFilesize: "--max-filesize=",
  noEncoding: "--no-encoding",
  noSeparator: "--no-context-separator",
  null: "-0 --null",
  nullData: "--null-data",
  onlyMatching: "-o --only-matching",
  passthru: "--passthru --passthrough",
  pathSeparator: "--path-separator=",
  pretty: "-p --pretty",
  quiet: "-q --quiet",
  regexp: "-e --regexp=",
  replace: "-r --replace=",
  sensitive: "-s --case-sensitive",
  separator: "--context-separator=",
  smart: "-S --smart-case",
  sort: "--sort=",
  sortReverse: "--sortr=",
  stopOnNonmatch: "--stop-on-nonmatch",
  type: "-t --type=",
  typeAdd: "--type-add=",
  typeClear: "--type-clear=",
  typeList: "--type-list",
  typeNot: "-T --type-not=",
  unmatched: "--files-without-match",
  unrestricted: "-u --unrestricted",
  version: "-V --version",
  vimgrep: "--vimgrep",
  word: "-w --word-regexp",
  // These tune ripgrep itself, or concern links, devices and settings that a workspace does not have.
  threads: "-j --threads=",
  sizeLimit: "--dfa-size-limit --regex-size-limit=",
  withoutEffect:
    "-L --follow --no-follow --one-file-system --no-one-file-system --no-config --no-pre " +
    "--line-buffered --no-line-buffered --block-buffered --no-block-buffered --ignore-messages --no-ignore-messages " +
    "--ignore-global --no-ignore-global --ignore-exclude --no-ignore-exclude",
  unsupported: "--debug --trace --pcre2-version --pre --pre-glob --generate --hostname-bin[=]",
};

type Switch = keyof typeof SWITCHES;
export type Flag = keyof typeof OTHERS | Switch | `no ${Switch}`;
export type RgArguments = Arguments<Flag>;

const switches = Object.entries(SWITCHES).flatMap(([name, [on, off]]) => [
  [name, on],
  [`no ${name}`, off],
]);

export const PARSER = new ArgumentParser<Flag>({ ...OTHERS, ...Object.fromEntries(switches) }, { ripgrep: true });

/** The last word on a switch, if there is any. `alias` turns it on too. */
export function isOn(args: RgArguments, name: Switch, alias: Flag = name): boolean | undefined {
  const off = OFF[name];
  const last = args.lastOf(name, alias, off);
  return last && last !== off;
}

const OFF = Object.fromEntries(Object.keys(SWITCHES).map((name) => [name, `no ${name}`])) as Record<Switch, Flag>;
