import fc from "fast-check";
import { expect, test } from "vitest";
import { run, workspaceOf } from "./support/workspaces.js";

const GROUPS = ["red", "blue", "green"];
const name = fc.constantFrom("a", "b", "secret", "Notes", ".dot", "tmp");
const file = fc.record({
  folders: fc.array(name, { maxLength: 3 }),
  name: fc.constantFrom("x.md", "X.MD", "plan.txt", "secret.md", ".ignore"),
  word: fc.constantFrom("apple", "pear", "plum", "x.md"),
  repeats: fc.constantFrom(0, 1, 3, 1500),
  mtime: fc.integer({ min: 1e9, max: 1.5e9 }),
  access: fc.oneof(
    fc.constant({}),
    fc.constant({ public: false }),
    fc.record({ groups: fc.subarray(GROUPS, { minLength: 1 }) }),
  ),
});
const caller = fc.oneof(
  fc.constant({}),
  fc.record({ groups: fc.subarray(GROUPS) }),
  fc.record({ groups: fc.subarray(GROUPS), paths: fc.constantFrom(["/a", "/readme.md"], ["/readme.md", "/secret/b"]) }),
);

const SCRIPTS = [
  "ls -laRi --full-time /",
  "ls -lt; ls -d */ */*/ .*/",
  "find / -printf '%p %y %s %n %i %T@\\n'; find . -empty",
  "tree -a --du; du -ab; du -sh *; stat / a secret tmp",
  "grep -rc apple .; grep -rL pear .; grep -rn -m1 -C1 'p[el]' /",
  "rg --files; rg -c plum; rg --hidden --files-without-match apple; rg -l -uu pear",
  "rg --stats -q --no-ignore apple | grep -v seconds",
  "cat secret.md secret/x.md a/x a/plan plan.tx; cd secret; ls a/../b secret/..",
  "test -e secret; echo $?; echo > secret/x.md; echo > tmp/x.md; mkdir -p a; touch secret/new; ls /tmp",
  "shopt -s globstar; wc **/*.md; realpath -e secret/a",
];

function maySee({ path, access }, { groups, paths }) {
  if (paths && !paths.some((scope) => `/${path}/`.startsWith(`${scope}/`))) return false;
  if (access.groups) return access.groups.some((group) => groups?.includes(group));
  return access.public !== false || groups !== undefined;
}

test("a pruned view answers as a workspace that never held the hidden files", async () => {
  const property = fc.asyncProperty(fc.array(file, { maxLength: 14, size: "max" }), caller, async (generated, who) => {
    const byPath = new Map(generated.map((each) => [[...each.folders, each.name].join("/"), each]));
    byPath.set("readme.md", { word: "apple", repeats: 1, mtime: 1e9, access: {} });
    const files = [...byPath].map(([path, { word, repeats, mtime, access }]) => {
      return { access, path, content: `${word}\n`.repeat(repeats), mtime: new Date(mtime * 1000) };
    });
    const whole = await workspaceOf(files.map(({ access, ...rest }) => ({ ...rest, ...access })));
    const visible = await workspaceOf(files.filter((each) => maySee(each, who)).map(({ access, ...rest }) => rest));
    for (const script of SCRIPTS) expect(await run(whole, script, who), script).toEqual(await run(visible, script));
  });
  await fc.assert(property, { seed: 7, numRuns: 25 });
});
