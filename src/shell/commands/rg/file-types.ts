import { invalid } from "../../../errors.js";
import type { RgArguments } from "./flags.js";
import { compileNameGlob } from "./path-glob.js";

const SHELL_SETTINGS = "bash_login bash_logout bash_profile bashrc profile";
const ZSH_SETTINGS = "zlogin zlogout zprofile zshenv zshrc";

/** Names, then extensions, then any other globs. The common types, which choose the same files as ripgrep's. */
const BUILT_IN: readonly (readonly [string, string, string?])[] = [
  ["asciidoc", "adoc asc asciidoc"],
  ["asm", "asm s S"],
  ["bazel", "bazel bazelrc bzl BUILD", "BUILD MODULE.bazel WORKSPACE WORKSPACE.bazel WORKSPACE.bzlmod"],
  ["c", "[chH] [chH].in cats"],
  ["clojure", "clj cljc cljs cljx"],
  ["cmake", "cmake", "CMakeLists.txt"],
  ["config", "cfg conf config ini"],
  ["cpp", "[ChH] [ChH].in [ch]pp [ch]pp.in [ch]xx [ch]xx.in cc cc.in hh hh.in inl"],
  ["cs csharp", "cs"],
  ["css", "css scss"],
  ["cuda", "cu cuh"],
  ["diff", "diff patch"],
  ["docker", "", "*Dockerfile*"],
  ["dts", "dts dtsi"],
  ["elixir", "ex exs eex heex leex livemd"],
  ["erlang", "erl hrl"],
  ["graphql", "graphql graphqls"],
  ["groovy", "groovy gradle"],
  ["h", "h hh hpp"],
  ["haskell", "hs lhs hsc c2hs cpphs"],
  ["html", "html htm ejs"],
  ["java", "java jsp jspx properties"],
  ["jinja", "jinja jinja2 j2"],
  ["js", "js jsx mjs cjs vue"],
  ["json", "json sarif", "composer.lock"],
  ["julia", "jl"],
  ["jupyter", "ipynb jpynb"],
  ["kconfig", "", "Kconfig Kconfig.*"],
  ["kotlin", "kt kts"],
  ["lock", "lock", "package-lock.json"],
  ["make", "mk mak", "Makefile.* [Mm]akefile [Mm]akefile.am [Mm]akefile.in [Gg][Nn][Uu]makefile{,.am,.in}"],
  ["man", "[0-9lnpx] [0-9][cEFMmpSx]"],
  ["markdown md", "md mdx markdown mdown mdwn mkd mkdn"],
  ["minified", "min.js min.css min.html"],
  ["objc", "m h"],
  ["ocaml", "ml mli mll mly"],
  ["org", "org org_archive"],
  ["perl", "pl PL pm perl plh plx t"],
  ["php", "php php3 php4 php5 php7 php8 pht phtml"],
  ["proto protobuf", "proto"],
  ["ps", "ps1 psd1 psm1 ps1xml cdxml"],
  ["py python", "py pyi"],
  ["r", "r R rmd Rmd rnw Rnw"],
  ["readme", "", "README* *README"],
  ["ruby", "rb rbw rake gemspec", "Gemfile Rakefile config.ru .irbrc"],
  ["rust", "rs"],
  ["sass", "sass scss"],
  ["scala", "scala sbt"],
  [
    "sh",
    "sh bash bashrc zsh ksh kshrc csh cshrc tcsh env",
    `.login .logout .tcshrc ${withDots(`${SHELL_SETTINGS} ${ZSH_SETTINGS}`)}`,
  ],
  ["sql", "sql psql"],
  ["svelte", "svelte svelte.ts"],
  ["tex", "tex ltx bib cls dtx ins sty"],
  ["tf", "tf tf.json tfvars tfvars.json tfrc terraformrc terraform.lock.hcl", "terraform.rc"],
  ["toml", "toml", "Cargo.lock"],
  ["ts typescript", "ts tsx mts cts"],
  ["xml", "xml xml.dist xsd xsl xslt xhtml xjb dtd rng sch"],
  ["yaml", "yaml yml"],
  ["zsh", "zsh", withDots(ZSH_SETTINGS)],
  ..."awk bat csv dart fish go jsonl less log lua nix pdf po rst svg swift txt vue zig"
    .split(" ")
    .map((name) => [name, name] as const),
];

function withDots(names: string): string {
  return `${names} ${names.replace(/\w+/g, ".$&")}`;
}

const DEFAULT_TYPES: ReadonlyMap<string, readonly string[]> = new Map(
  BUILT_IN.flatMap(([names, extensions, others = ""]) => {
    const globs = `${extensions.replace(/\S+/g, "*.$&")} ${others}`.trim().split(" ");
    return names.split(" ").map((name) => [name, globs] as const);
  }),
);

function definitions({ options }: RgArguments): Map<string, readonly string[]> {
  const types = new Map(DEFAULT_TYPES);
  for (const { name: flag, value = "" } of options) {
    if (flag === "typeClear") types.delete(value);
    if (flag !== "typeAdd") continue;
    const [, name, included, glob] = /^(?!all:)([\p{L}\p{N}]+):(?:include:([^:]+)|([^:]+))$/u.exec(value) ?? [];
    if (!name) throw invalid("invalid definition (format is type:glob, e.g., html:*.html)");
    const added = included ? included.split(",").flatMap((other) => globsOf(types, other)) : [glob];
    types.set(name, [...(types.get(name) ?? []), ...added]);
  }
  return types;
}

function globsOf(types: ReadonlyMap<string, readonly string[]>, name: string): readonly string[] {
  const globs = name === "all" ? [...types.values()].flat() : types.get(name);
  if (!globs) throw invalid(`unrecognized file type: ${name}`);
  return globs;
}

export function listTypes(args: RgArguments): string {
  const sorted = [...definitions(args)].sort(([a], [b]) => (a < b ? -1 : 1));
  return sorted.map(([name, globs]) => `${name}: ${globs.toSorted().join(", ")}\n`).join("");
}

/** For a file's name: true if -t selects it, false if -t or -T rules it out, and otherwise undefined. */
export function typeFilter(args: RgArguments): (name: string) => boolean | undefined {
  const given = args.options.filter(({ name }) => name === "type" || name === "typeNot");
  if (given.length === 0 && !args.has("typeAdd")) return () => undefined;
  const types = definitions(args);
  const choices = given.flatMap(({ name, value = "" }) =>
    globsOf(types, value).map((glob) => ({ selects: name === "type", matches: compileNameGlob(glob, false) })),
  );
  const otherwise = args.has("type") ? false : undefined;
  return (name) => choices.findLast(({ matches }) => matches(name))?.selects ?? otherwise;
}
