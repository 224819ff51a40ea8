import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, statSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { decodeJwt, SignJWT, UnsecuredJWT } from "jose";
import ssh2 from "ssh2";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { serveSsh } from "../src/ssh/index.js";
import { MAIN, SECRET, tokenFor } from "./support/doors.js";
import { makeFolder } from "./support/folders.js";
import { hasServer } from "./support/servers.js";
import { ssh, startSsh } from "./support/ssh.js";
import { workspaceOf } from "./support/workspaces.js";

const BLOB = randomBytes(5_000_000);
const workspace = await workspaceOf([
  { path: "guides/auth.md", content: "# Auth\r\nUse OAuth, café.\n" },
  { path: "blob.bin", content: BLOB },
  { path: "title.txt", content: "a\x1b]0;owned\x07\x1b[2Jb" },
  { path: "staff/plan.md", content: "OAuth plan\n", groups: ["staff"] },
]);
const keys = makeFolder();
const servers = [];
afterAll(() => Promise.all(servers.map((each) => each.close(0))));

async function start(options = {}) {
  const secret = options.public ? undefined : SECRET;
  servers.push(await serveSsh(workspace, { port: 0, hostKeyFile: join(keys, "key"), secret, ...options }));
  return servers.at(-1);
}

const events = [];
const server = await start({ audit: (event) => events.push(event) });
const open = await start({ public: true, publicAddress: "docs.example.com:2200" });
const token = await tokenFor({ groups: ["staff"], subject: "ann" });
const claims = decodeJwt(token);
const [header, , signature] = (await tokenFor()).split(".");
const expired = new SignJWT({ ...claims, exp: 1 }).setProtectedHeader({ alg: "HS256" });
const BAD = {
  missing: ["", "needs a token"],
  expired: [await expired.sign(Buffer.from(SECRET)), "has expired"],
  altered: [[header, token.split(".")[1], signature].join("."), "not signed with"],
  unsigned: [new UnsecuredJWT(claims).encode(), "not signed with"],
  "for another workspace": [await tokenFor({ workspace: "other" }), "not for this workspace"],
};
const PROMPT = "grepfs:/$ ";

describe.skipIf(!hasServer("OpenSSH's client", "ssh"))("with OpenSSH's client", () => {
  test("a command's output and exit code pass through, byte for byte", async () => {
    expect(await ssh(server, "grep -rn 'OAuth' .", { token })).toEqual({
      stdout: "./guides/auth.md:2:Use OAuth, caf\xc3\xa9.\n./staff/plan.md:1:OAuth plan\n",
      stderr: "",
      exitCode: 0,
    });
    const { stdout, ...rest } = await ssh(server, "cat blob.bin; echo é >&2; exit 7", { token });
    expect([stdout === BLOB.toString("latin1"), rest]).toEqual([true, { stderr: "\xc3\xa9\n", exitCode: 7 }]);
    expect(events.at(-1)).toMatchObject({ door: "ssh", operation: "exec", caller: "sub:ann", exitCode: 7 });
  });

  test("input reaches the command, up to a limit", async () => {
    expect((await ssh(open, "sort", { stdin: "b\na\n" })).stdout).toBe("a\nb\n");
    expect((await ssh(open, "rg -l Use", { stdin: "" })).stdout).toBe("guides/auth.md\n");
    for (const script of ["sort", "sort /dev/stdin; :", "read x; read y; echo $y; echo $x", "rg . | sort"]) {
      const late = startSsh(open, [script]);
      await sleep(600);
      late.child.stdin.end("b\na\n");
      expect((await late.ended).stdout, script).toBe("a\nb\n");
    }
    for (const script of ["grep -rl Use guides", "rg -l Use"]) {
      expect((await startSsh(open, [script]).ended).stdout, "input that stays open").toBe("guides/auth.md\n");
    }
    expect(await ssh(open, "wc -c", { stdin: BLOB })).toMatchObject({
      stderr: expect.stringContaining("over the limit"),
      exitCode: 2,
    });
  });

  test.each(Object.keys(BAD))("a token that is %s is refused", async (kind) => {
    const [bad, why] = BAD[kind];
    const refused = await ssh(server, "ls", { token: bad });
    expect(refused).toEqual({ stdout: "", stderr: expect.stringContaining(why), exitCode: 255 });
    const flags = ["-o", "PreferredAuthentications=password"];
    expect(await ssh(server, "ls", { token: bad, flags })).toMatchObject({ stdout: "", exitCode: 255 });
    expect(events.at(-1)).toMatchObject({ operation: "login", result: "unauthorized" });
  });

  test("anonymous callers see public files, and the user named token is asked for one", async () => {
    const mixed = await start({ allowAnonymous: true });
    const flags = ["-l", "token", "-o", "PreferredAuthentications=password"];
    expect((await ssh(open, "echo */")).stdout).toBe("guides/\n");
    expect((await ssh(mixed, "echo */", { token })).stdout).toBe("guides/\n");
    expect((await ssh(mixed, "echo */", { token, flags })).stdout).toBe("guides/ staff/\n");
  });

  test("agents prints a section for AGENTS.md", async () => {
    const [anonymous, staff] = [await ssh(open, "agents"), await ssh(server, "agents", { token })];
    expect(anonymous.stdout).toContain("    ssh -p 2200 docs.example.com ");
    expect(anonymous.stdout).not.toMatch(/staff|token/);
    expect(staff.stdout).toMatch(/ssh -l token -p \d+ 127\.0\.0\.1 .*SSH_ASKPASS.*staff\//s);
  });

  test("the shell keeps state, completes, recalls, cancels, and disarms escape sequences", async () => {
    const { type, sees, ended } = startSsh(open, [], { flags: ["-tt"] });
    await sees(PROMPT);
    type("cat title.txt\r");
    await sees("a\\x1b]0;owned\\x07\\x1b[2Jb\r\n");
    type("cd gui\t");
    await sees("des/");
    type("\rfor i in 1 2\rdo echo $((i * 21)); done\r");
    await sees("21\r\n42\r\n");
    await sees("grepfs:/guides$ ");
    type("echo $((++n * 111))\r");
    await sees("111\r\n");
    type("\x1b[A\r");
    await sees("222\r\n");
    type("\x1asleep 25\r");
    await sees("sleep 25\r\n");
    type("\x03");
    await sees("cancelled");
    type("half\x03exit 3\r");
    expect((await ended).exitCode).toBe(3);
  });

  test("a shell with no terminal reads a script", async () => {
    const { stdout, exitCode } = await ssh(open, undefined, {
      stdin: "cd guides\ncat <<X\n$PWD\nX\nfalse",
      flags: ["-T"],
    });
    expect([stdout, exitCode]).toEqual(["/guides\n", 1]);
  });

  test.each([
    ["-T", "x".repeat(100_000)],
    ["-T", `echo '${"line\n".repeat(3000)}`],
    ["-tt", `xx${"\x15\x19\x19".repeat(40)}`],
  ])("a typed command that is too long ends the shell (%s, %#)", async (flag, stdin) => {
    const { stdout, stderr, exitCode } = await ssh(open, undefined, { stdin, flags: [flag] });
    expect([(stdout + stderr).slice(-100), exitCode]).toEqual([expect.stringContaining("at most 8192"), 2]);
  });

  test("a shell ends when its token expires, even in a command", async () => {
    const { type, sees, ended } = startSsh(server, [], { token: await tokenFor({ expiresIn: 3 }), flags: ["-tt"] });
    await sees(PROMPT);
    type("sleep 25; cat guides/auth.md\r");
    expect(await ended).toMatchObject({ stdout: expect.stringMatching(/token has expired.*\r\n$/), exitCode: 255 });
  });

  test("an idle shell ends", async () => {
    const hasty = await start({ public: true, limits: { sessionIdleMs: 1500 } });
    expect(await ssh(hasty, undefined, { flags: ["-T"] })).toMatchObject({ exitCode: 255 });
  });

  test("commands are rate limited", async () => {
    const strict = await start({ public: true, limits: { requestsPerSecond: 1, burst: 2 } });
    const { stdout, stderr } = await ssh(strict, undefined, { stdin: "ls -d /\n".repeat(9), flags: ["-T"] });
    expect(stdout).toMatch(/^(\/\n){2,4}$/);
    expect(stderr).toContain("over 1 requests a second");
  });

  test("an endless loop holds up nobody, and stops when its client leaves", async () => {
    const before = events.length;
    const looping = startSsh(server, ["while :; do :; done"], { token });
    await sleep(500);
    expect((await ssh(server, "echo hi", { token })).stdout).toBe("hi\n");
    expect(events.length).toBe(before + 1);
    looping.child.kill("SIGKILL");
    await vi.waitFor(() => expect(events.at(-1).result).toBe("aborted"), 10_000);
  });

  test("grepfs serve --ssh-port finishes commands and ends shells on SIGTERM", async () => {
    const cwd = makeFolder({ "docs/a.md": "oauth\n" });
    execFileSync(process.execPath, [MAIN, "index", "docs"], { cwd });
    const child = spawn(process.execPath, [MAIN, "serve", "--public", "--port", "0", "--ssh-port", "0"], { cwd });
    onTestFinished(() => child.kill("SIGKILL"));
    let log = "";
    child.stderr.on("data", (text) => (log += text));
    const [, http, url] = await vi.waitUntil(() => /(http:\S+).*(ssh:\/\/127\.0\.0\.1:\d+)/s.exec(log), 30_000);
    const shell = startSsh({ url }, [], { flags: ["-tt"] });
    await shell.sees(PROMPT);
    const running = ssh({ url }, "sleep 1.5; cat a.md");
    await vi.waitFor(async () => expect(await (await fetch(`${http}/metrics`)).text()).toContain("progress 1"), 10_000);
    const exited = once(child, "exit");
    child.kill("SIGTERM");
    expect(await running).toEqual({ stdout: "oauth\n", stderr: "", exitCode: 0 });
    expect((await shell.ended).stdout).toContain("shutting down");
    expect(await exited).toEqual([0, null]);
    const key = execFileSync("ssh-keygen", ["-lf", ".grepfs/ssh_host_key"], { cwd, encoding: "utf8" });
    expect(log).toContain(key.split(" ")[1]);
  });
});

test("forwarding, agents, X11 and sftp are refused", async () => {
  const port = Number(new URL(open.url).port);
  const client = new ssh2.Client().connect({ host: "127.0.0.1", port, username: "x", agent: new ssh2.BaseAgent() });
  onTestFinished(() => client.end());
  await once(client, "ready");
  const failureOf = (method, ...args) => new Promise((resolve) => client[method](...args, resolve));
  expect((await failureOf("forwardOut", "127.0.0.1", 1, "127.0.0.1", port)).message).toContain("open failure");
  expect((await failureOf("forwardIn", "127.0.0.1", 0)).message).toContain("Unable to bind");
  expect((await failureOf("sftp")).message).toContain("Unable to start subsystem");
  expect((await failureOf("exec", "ls", { x11: true })).message).toContain("X11");
  expect((await failureOf("exec", "ls", { agentForward: true })).message).toContain("agent");
});

test.each([[{ connectionsPerAddress: 2 }], [{ connectionsPerSecond: 1, connectionBurst: 2 }]])(
  "connections are limited by %j, and a silent one is dropped",
  async (limits) => {
    const { url } = await start({ public: true, sshLimits: { ...limits, loginMs: 1000 } });
    const sockets = [1, 2, 3].map(() => connect(Number(new URL(url).port), "127.0.0.1").setEncoding("utf8"));
    const heard = await Promise.all(sockets.map(async (socket) => (await socket.toArray()).join("").slice(0, 14)));
    expect(heard.sort()).toEqual(["SSH-2.0-grepfs", "SSH-2.0-grepfs", "Too many conne"]);
  },
);

test("the host key lasts, is its owner's alone, and is never replaced", async () => {
  const hostKeyFile = join(makeFolder(), "new", "key");
  const [first, second] = await Promise.all([start({ hostKeyFile }), start({ hostKeyFile })]);
  expect([second.fingerprint, (await start({ hostKeyFile })).fingerprint]).toEqual([
    first.fingerprint,
    first.fingerprint,
  ]);
  expect(statSync(hostKeyFile).mode & 0o777).toBe(0o600);
  chmodSync(hostKeyFile, 0o644);
  await expect(start({ hostKeyFile })).rejects.toThrow("chmod 600");
  writeFileSync(hostKeyFile, "junk");
  await expect(start({ hostKeyFile })).rejects.toThrow("is not a host key");
});
