import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { createContext, Script } from "node:vm";
import { loadJq } from "jq-wasm";
import type { Deadline } from "../../../deadline.js";
import { GrepfsError } from "../../../errors.js";

/*
 * Runs the real jq, compiled to WebAssembly. The library's own entry points read only stdin, trim the output and keep
 * all of it, so this calls `main` directly and stands in for the system calls that reach outside. The names of those
 * belong to one build, which is why package.json pins the version.
 */

interface World {
  /** `NAME=value` */
  readonly environment: readonly string[];
  stdin(): Uint8Array;
  /** Undefined if there is no such file. */
  open(path: string): Uint8Array | undefined;
  /** The bytes are valid only during the call. */
  write(stream: "stdout" | "stderr", bytes: Buffer): void;
  /** Whether anyone would read more output. */
  wantsMore(): boolean;
}

interface Exports {
  readonly F: { readonly buffer: ArrayBuffer };
  readonly H: (argc: number, argv: number) => number;
  readonly K: (bytes: number) => number;
  readonly L: () => number;
}

type Imports = Record<string, (...args: number[]) => unknown>;

/** The part of the global that is used here. Node's types leave it out. */
declare const WebAssembly: {
  compile(binary: Uint8Array): Promise<object>;
  Instance: new (module: object, imports: object) => { exports: Exports };
  RuntimeError: ErrorConstructor;
};

const STACK_BYTES = 1 << 20;
/** Arguments go on the stack. */
const MAX_ARGUMENT_BYTES = STACK_BYTES / 2;
const GUARD_BYTES = 16 << 10;
const FIRST_FILE = 3;
const ENOENT = 44;
const ENOTTY = 59;
const REGULAR_FILE = 0o100444;

let compiled: Promise<object> | undefined;
/** Only a script's timeout can interrupt WebAssembly. */
const timed = { script: new Script("work()"), context: createContext({ work: undefined }) };

class Exit {
  constructor(readonly status: number) {}
}

/** Resolves to the exit code. Each run has an instance of its own, so nothing passes from one caller to the next. */
export async function runJq(args: readonly string[], world: World, deadline: Deadline): Promise<number> {
  compiled ??= readFile(createRequire(import.meta.url).resolve("jq-wasm/jq.wasm")).then(WebAssembly.compile);
  const module = await compiled;
  const guest = new Process(world);
  await loadJq({
    instantiateWasm: (imports, done) => {
      const instance = new WebAssembly.Instance(module, { a: guest.replace(imports.a as Imports) });
      guest.exports = instance.exports;
      done(instance as never, module as never);
    },
  });
  deadline.check();
  timed.context.work = () => guest.main(["jq", ...args]);
  try {
    return timed.script.runInContext(timed.context, { timeout: Math.max(1, Math.ceil(deadline.remainingMs)) });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") throw deadline.expired();
    throw error instanceof WebAssembly.RuntimeError || error instanceof RangeError ? outOfMemory() : error;
  } finally {
    timed.context.work = undefined;
  }
}

function outOfMemory(): GrepfsError {
  return new GrepfsError(
    "limit_exceeded",
    "out of memory (256 MB, and 1 MB of stack): look for endless recursion, or read a large file with --stream",
  );
}

class Process {
  exports!: Exports;
  /** What is left to read, by descriptor. */
  private readonly unread = new Map<number, Uint8Array>();
  private nextDescriptor = FIRST_FILE;

  constructor(private readonly world: World) {}

  main(argv: readonly string[]): number {
    const { H: main, K: allocate, L: stackPointer } = this.exports;
    const stackEnd = stackPointer() - STACK_BYTES;
    const bytes = sizeOf(argv);
    if (bytes > MAX_ARGUMENT_BYTES) {
      throw new GrepfsError("limit_exceeded", `the arguments exceed ${MAX_ARGUMENT_BYTES} bytes: use --rawfile or -f`);
    }
    const pointers = allocate(4 * (argv.length + 1));
    this.storeStrings(argv, pointers, allocate(bytes));
    let status: number;
    try {
      status = main(argv.length, pointers);
    } catch (error) {
      if (!(error instanceof Exit)) throw error;
      status = error.status;
    }
    // Nothing stops the stack from running into jq's data, after which its answer cannot be trusted.
    if (this.memory.subarray(stackEnd, stackEnd + GUARD_BYTES).some((byte) => byte !== 0)) throw outOfMemory();
    return status & 0xff;
  }

  /** The library's imports have short keys, but its functions keep their names. */
  replace(imports: Imports): Imports {
    const gmtime = Object.values(imports).find(({ name }) => name === "__gmtime_js") as Imports[string];
    const ours: Imports = { ...this.systemCalls(), __localtime_js: gmtime };
    return Object.fromEntries(Object.entries(imports).map(([key, theirs]) => [key, ours[theirs.name] ?? theirs]));
  }

  private get memory(): Buffer {
    return Buffer.from(this.exports.F.buffer);
  }

  private systemCalls(): Imports {
    const { world, unread } = this;
    const exit = (status: number) => {
      throw new Exit(status);
    };
    const abort = () => {
      throw outOfMemory();
    };
    return {
      exitJS: exit,
      _proc_exit: exit,
      __abort_js: abort,
      ___assert_fail: () => {
        throw new GrepfsError("internal", "jq failed one of its own checks: write the program another way");
      },
      ___syscall_openat: (_, path) => {
        const { memory } = this;
        const content = world.open(memory.toString("utf8", path, memory.indexOf(0, path)));
        if (!content) return -ENOENT;
        unread.set(this.nextDescriptor, content);
        return this.nextDescriptor++;
      },
      ___syscall_fstat64: (_, stat) => this.store(stat + 4, REGULAR_FILE),
      ___syscall_fcntl64: () => 0,
      ___syscall_ioctl: () => -ENOTTY,
      // Its first byte is the kind of file, where anything but 2 is no terminal.
      _fd_fdstat_get: (_, stat) => this.store(stat, 4),
      _fd_close: () => 0,
      _fd_read: (descriptor, vectors, count, total) =>
        this.transfer(vectors, count, total, (buffer) => {
          const content = unread.get(descriptor) ?? world.stdin();
          const taken = content.subarray(0, buffer.length);
          buffer.set(taken);
          unread.set(descriptor, content.subarray(taken.length));
          return taken.length;
        }),
      _fd_write: (descriptor, vectors, count, total) =>
        this.transfer(vectors, count, total, (buffer) => {
          if (buffer.length > 0) world.write(descriptor === 1 ? "stdout" : "stderr", buffer);
          return world.wantsMore() ? buffer.length : exit(0);
        }),
      _environ_sizes_get: (count, bytes) =>
        this.store(count, world.environment.length) + this.store(bytes, sizeOf(world.environment)),
      _environ_get: (pointers, text) => this.storeStrings(world.environment, pointers, text),
    };
  }

  private transfer(vectors: number, count: number, total: number, move: (buffer: Buffer) => number): number {
    const { memory } = this;
    let moved = 0;
    for (let at = vectors; at < vectors + 8 * count; at += 8) {
      const start = memory.readUInt32LE(at);
      moved += move(memory.subarray(start, start + memory.readUInt32LE(at + 4)));
    }
    return this.store(total, moved);
  }

  /** Returns 0, as a system call does when it succeeds. */
  private store(address: number, value: number): number {
    this.memory.writeUInt32LE(value, address);
    return 0;
  }

  /** Lays strings out as argv is: a list of pointers that ends in null. */
  private storeStrings(strings: readonly string[], pointers: number, text: number): number {
    let at = text;
    for (const [index, string] of strings.entries()) {
      this.store(pointers + 4 * index, at);
      at += this.memory.write(`${string}\0`, at);
    }
    return this.store(pointers + 4 * strings.length, 0);
  }
}

function sizeOf(strings: readonly string[]): number {
  return strings.reduce((bytes, string) => bytes + Buffer.byteLength(string) + 5, 0);
}
