import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { COMMANDS } from "../src/shell/commands/registry.js";
import { Script } from "../src/shell/script.js";
import { quote } from "../src/shell/syntax.js";
import { JAVASCRIPT_ERROR, runs } from "./support/fuzz.js";
import { run, workspaceOf } from "./support/workspaces.js";

const workspace = await workspaceOf(
  {
    "a.txt": "one 1\ntwo,2\tb\n\né 3\n",
    "d/b.json": '{"a":[1,2]}',
    "d/e/bin": Buffer.from("\0\xff\xfe x\n", "latin1"),
    empty: "",
  },
  {},
  { limits: { timeoutMs: 1000, outputBytes: 1 << 18 } },
);
const failures = vi.spyOn(Script.prototype, "fail");

const oneOf = (text) => fc.constantFrom(...text.split(" "));
const joined = (token, separator, maxLength) =>
  fc.array(token, { minLength: 1, maxLength, size: "max" }).map((tokens) => tokens.join(separator));

const NUMBERS = oneOf("0 1 2 3 -1 +2 07 1.5 1e3 1K 2G 65536 2147483648 99999999999999999999 -99999999999 nan inf 0x10");
const PATHS = oneOf("a.txt a.txt a.txt d d/b.json d/e/bin empty . / .. - missing a.txt/ /tmp/x /tmp /dev/null");
const TEXT = joined(
  fc.oneof(
    NUMBERS,
    oneOf(
      "% %s %d %c %n %p %T %. * ? [ ] [: :] { } {} ( ) \\ \\0 \\x \\u , - : = . $ ^ a z é 😀 \n \t __proto__ constructor",
    ),
  ),
  "",
  4,
);
const VALUE = fc.oneof(NUMBERS, PATHS, TEXT, fc.constant(""));

/** `mayLoop` is for programs, which can be endless, and then must stop at the time limit. */
async function expectOrderlyEnd(argv, mayLoop = false) {
  failures.mockClear();
  const { stderr } = await run(workspace, `cat a.txt | ${argv.map(quote).join(" ")}`);
  expect(stderr).not.toMatch(JAVASCRIPT_ERROR);
  const codes = failures.mock.calls.map(([{ code }]) => code);
  expect(codes, stderr).not.toContain("internal");
  if (!mayLoop) expect(codes).not.toContain("timeout");
}

test.each([...COMMANDS.keys()])("%s takes any arguments", async (name) => {
  const { stdout } = await run(workspace, `${name} --help`);
  const letter = fc.constantFrom(..."abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0").map((char) => `-${char}`);
  const known = fc.constantFrom("--", ...(stdout.match(/(?<![\w-])--?(?!help)[a-zA-Z][\w-]*/g) ?? []));
  const flag = fc.oneof({ arbitrary: known, weight: 5 }, letter);
  const glued = fc.tuple(flag, VALUE).map(([option, value]) => [option + (option.startsWith("--") ? "=" : "") + value]);
  const options = fc.array(fc.oneof(fc.tuple(flag), fc.tuple(flag, VALUE), glued), { maxLength: 3 });
  const operands = fc.array(fc.oneof({ arbitrary: PATHS, weight: 3 }, VALUE), { maxLength: 3 });
  const property = fc.asyncProperty(options, operands, (flags, rest) =>
    expectOrderlyEnd([name, ...flags.flat(), ...rest]),
  );
  await fc.assert(property, runs(40));
});

/** Mostly well-formed parts, so that most programs run, with a stray token put in or a character taken out. */
function mangled(program, strays) {
  return fc
    .tuple(program, fc.nat(), fc.constantFrom(0, 0, 1), fc.oneof(fc.constant(""), fc.constant(""), strays))
    .map(
      ([text, place, cut, stray]) =>
        text.slice(0, place % text.length) + stray + text.slice((place % text.length) + cut),
    );
}

test("sed takes any program", async () => {
  const address = fc.oneof(
    fc.constant(""),
    NUMBERS,
    oneOf("$ /o/ // /x/I 0,/o/ 1~2 0~0 2,+1 1,~4 \\,o, /\\(a\\)\\1/ 2! 3,1"),
  );
  const command = fc.oneof(
    oneOf(
      "p d D n N g G h H x = l z F P q Q {p} {N;D} :a t T b y/o/é/ a\\\ntext i\\ c\\\nx r\ta.txt R\td w\t/tmp/w e v #",
    ),
    fc.tuple(oneOf("l q Q"), NUMBERS).map((parts) => parts.join("")),
    fc
      .tuple(oneOf("o . \\(.\\) (o)|x x* $ \\b [ é"), TEXT, oneOf("g p 2 2g I M e 0 ;"))
      .map((parts) => `s/${parts.join("/")}`),
  );
  const program = mangled(
    joined(
      fc.tuple(address, command).map((parts) => parts.join("")),
      "\n",
      4,
    ),
    TEXT,
  );
  const property = fc.asyncProperty(oneOf("-n -E -z -s -u"), program, (flag, text) =>
    expectOrderlyEnd(["sed", flag, "-e", text], true),
  );
  await fc.assert(property, runs(500));
});

test("awk takes any program", async () => {
  const fill = (templates, part) =>
    fc.tuple(fc.constantFrom(...templates), fc.array(part, { minLength: 4, maxLength: 4 })).map(([template, parts]) => {
      const rest = [...parts];
      return template.replaceAll("@", () => rest.pop());
    });
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(
        NUMBERS,
        TEXT.map((text) => JSON.stringify(text)),
        oneOf("x a NF NR $0 FS RS OFS CONVFMT OFMT SUBSEP ARGC RSTART /o/ getline"),
      ),
      fill(
        [
          ..."$(@) a[@] a[@,@] (@%@) (@^@) (@)(@) (@~@) (@<@) (@?@:@) !@ (x=@) (NF=@) ($(@)=@) (FS=@) (RS=@) (CONVFMT=@)".split(
            " ",
          ),
          ..."substr(@,@,@) sprintf(@,@,@) split(@,a,@) sub(@,@) gsub(@,@,x) gensub(@,@,@,@) match(@,@) index(@,@)".split(
            " ",
          ),
          ..."length(@) int(@) toupper(@) srand(@) close(@) strftime(@,@) asort(a) f(@) f(a) (getline<@)".split(" "),
          "(@ in a)",
        ],
        tie("expression"),
      ),
    ),
  }));
  const statement = fill(
    [
      "@",
      "print @, @",
      "printf @, @, @",
      "print @ > @",
      "if (@) next; else @",
      "for (k in a) delete a[@]",
      "exit @",
      "do @; while (0)",
    ],
    expression,
  );
  const rule = fc
    .tuple(oneOf("BEGIN END 1 /o/,/x/ NR==2"), joined(statement, "; ", 3))
    .map(([when, body]) => `${when} { ${body} }`);
  const program = mangled(joined(rule, "\n", 2), fc.oneof(TEXT, oneOf('" / ; | ++ function return break')));
  const property = fc.asyncProperty(program, (text) =>
    expectOrderlyEnd(["awk", `function f(p) { return p p }\n${text}`], true),
  );
  await fc.assert(property, runs(500));
});

test("find takes any expression", async () => {
  const primary = fc.oneof(
    fc.tuple(
      oneOf("( ) ! -not -o -a , -print -print0 -prune -quit -empty -depth -ls -delete -true -readable -daystart"),
    ),
    fc.tuple(oneOf("-name -iname -path -regex -iregex -printf -newermt -perm -regextype -user"), TEXT),
    fc.tuple(oneOf("-size -maxdepth -mindepth -mtime -mmin -links -perm -inum"), NUMBERS),
    fc.tuple(oneOf("-newer -samefile -fprint"), PATHS),
    fc.tuple(fc.constant("-type"), oneOf("f d f,d l x ,")),
    fc.tuple(oneOf("-exec -execdir -ok"), oneOf("cat echo missing {} find"), oneOf("{} x{} {}{}"), oneOf("; + x")),
  );
  const property = fc.asyncProperty(PATHS, fc.array(primary, { maxLength: 4 }), (path, parts) =>
    expectOrderlyEnd(["find", path, ...parts.flat()]),
  );
  await fc.assert(property, runs(500));
});

const DEPTH = 50_000;

test.each(["expand", "unexpand", "strings"])("%s reads - as stdin", async (name) => {
  expect(await run(workspace, `echo word | ${name} -`)).toEqual({ stdout: "word\n", stderr: "", exitCode: 0 });
});

test.each(
  [
    ["awk", `BEGIN { x = ${"(".repeat(DEPTH)}1${")".repeat(DEPTH)} }`],
    ["awk", `BEGIN { x = 1${"+1".repeat(DEPTH)} }`],
    ["awk", `BEGIN ${"{".repeat(DEPTH)}${"}".repeat(DEPTH)}`],
    ["sed", `${"{".repeat(DEPTH)}p${"}".repeat(DEPTH)}`],
    ["find", ...Array(DEPTH).fill("!"), "-true"],
    ["find", ...Array(DEPTH).fill("-true")],
    ["rg", "--files", "-g", `${"{".repeat(DEPTH)}a${"}".repeat(DEPTH)}`],
    ["find", "-name", "?".repeat(4 * DEPTH)],
    ["jq", "-n", `${"[".repeat(DEPTH)}${"]".repeat(DEPTH)}`],
  ].map((argv) => [`${argv.join(" ").slice(0, 24)}…`, argv]),
)("%s is too long or deep to do harm", (_, argv) => expectOrderlyEnd(argv, true));
