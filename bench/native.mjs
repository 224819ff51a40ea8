import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

/**
 * Times native tools from a small bash process of their own. Starting them from this one would charge them for
 * forking its large heap. Output goes to `outputFile`, because GNU grep skips work when it sees /dev/null.
 */
export function nativeShell(folder, outputFile) {
  const bash = spawn("bash", [], {
    cwd: folder,
    env: { PATH: process.env.PATH, LC_ALL: "C.UTF-8" },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const replies = createInterface({ input: bash.stdout })[Symbol.asyncIterator]();
  return {
    async time(script) {
      const timed = `s=$EPOCHREALTIME; { ${script}; } >&3 </dev/null; echo $? $s $EPOCHREALTIME`;
      bash.stdin.write(`{ ${timed}; } 3>'${outputFile}'\n`);
      const [exitCode, start, end] = (await replies.next()).value.split(" ").map(Number);
      if (exitCode > 1) throw new Error(`${script} failed with exit code ${exitCode}`);
      return (end - start) * 1000;
    },
    async run(script) {
      return { ms: await this.time(script), stdout: readFileSync(outputFile, "utf8") };
    },
    close: () => bash.stdin.end(),
  };
}
