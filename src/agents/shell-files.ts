import { GrepfsError } from "../errors.js";
import type { ExecOptions, ExecResult, Session } from "../session/session.js";
import { quote } from "../shell/syntax.js";
import { parentPath, resolvePath } from "../tree/paths.js";

/** "Found nothing" from grep and from xargs, and a writer that `head` cut short. */
const QUIET_EXIT_CODES = new Set([0, 1, 123, 141]);

/** File operations as commands, so that they see what the shell sees, `/tmp` included, under the same limits. */
export class ShellFiles {
  constructor(
    private readonly session: Session,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** Absolute, so that no command takes it for an option or for stdin. */
  resolve(path: string): string {
    return resolvePath(this.session.reader.mount, path);
  }

  /** Runs a pipeline, given as each command's words, which stay text. Any complaint is thrown. */
  pipe(commands: readonly (readonly string[])[], stdin?: ExecOptions["stdin"]): Promise<ExecResult> {
    return this.run(commands.map((words) => words.map(quote).join(" ")).join(" | "), stdin);
  }

  read(path: string): Promise<ExecResult> {
    return this.pipe([["cat", this.resolve(path)]]);
  }

  async write(path: string, content: string | Uint8Array): Promise<void> {
    const target = this.resolve(path);
    await this.run(`mkdir -p ${quote(parentPath(target))} && cat > ${quote(target)}`, content);
  }

  private async run(script: string, stdin: ExecOptions["stdin"]): Promise<ExecResult> {
    if (script.includes("\0")) throw new GrepfsError("invalid_input", "a path or pattern cannot hold a NUL character");
    const result = await this.session.exec(script, { stdin, signal: this.signal });
    if (result.stderr === "" && QUIET_EXIT_CODES.has(result.exitCode)) return result;
    throw new GrepfsError("invalid_input", result.stderr.trim() || `failed with exit code ${result.exitCode}`);
  }
}
