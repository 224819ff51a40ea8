import { generateText, stepCountIs } from "ai";
import { createBashTool } from "bash-tool";
import { createFilesystemMiddleware } from "deepagents";
import { describe, expect, test } from "vitest";
import { createTools } from "../src/agents/ai-sdk.js";
import { createTools as createBashTools, createSandbox } from "../src/agents/bash-tool.js";
import { createBackend } from "../src/agents/deepagents.js";
import { modelCalling } from "./support/mock-model.js";
import { workspaceOf } from "./support/workspaces.js";

const ODD = `/odd/it's $(echo x) "a"; *.md`;
const PNG = Buffer.from("89504e470d0a1a0a00ff", "hex");
const FILES = [
  { path: "guides/auth.md", content: "# Auth\nUse OAuth tokens.\nA.*B costs $5 -e\n" },
  { path: "guides/deep/config.yaml", content: "auth: OAuth\n" },
  { path: "latin1.txt", content: Buffer.from("caf\xe9 OAuth\n", "latin1") },
  { path: "long.txt", content: Array.from({ length: 9000 }, (_, i) => `line ${i + 1}\n`).join("") },
  { path: "logo.png", content: PNG },
  { path: "empty.txt", content: "" },
  { path: ODD.slice(1), content: "odd one\n" },
  { path: "staff/plan.md", content: "secret OAuth plan\n", groups: ["staff"] },
];
const workspace = await workspaceOf(FILES);
const mounted = await workspaceOf(FILES, {}, { mount: "/workspace" });

async function ask(tools, ...calls) {
  const model = modelCalling(...calls);
  const { text } = await generateText({ model, tools, prompt: "?", stopWhen: stepCountIs(9) });
  return { text, offered: model.doGenerateCalls[0].tools };
}

/** Aborts once a script that would outlast the test has begun, and gives what the session says of it afterwards. */
async function abortDuring(session, start) {
  const controller = new AbortController();
  const exec = session.exec.bind(session);
  let running;
  session.exec = (...call) => {
    running = exec(...call);
    setTimeout(() => controller.abort(), 20);
    return running;
  };
  await start("sleep 25", controller.signal).catch(() => {});
  return (await running).exitCode;
}

const generateWith = (tools) => (command, abortSignal) =>
  generateText({ model: modelCalling(["bash", { command }]), tools, prompt: "?", abortSignal });

describe("the AI SDK", () => {
  const bash = (command) => ["bash", { command }];

  test("runs the model's commands in one session", async () => {
    const tools = await createTools(await workspace.session());
    const { text, offered } = await ask(tools, bash("cd guides"), bash("grep -n OAuth *.md"));
    expect(text).toBe("2:Use OAuth tokens.\n");
    expect(offered).toMatchObject([{ name: "bash", inputSchema: { required: ["command"] } }]);
  });

  test("describes and shows only what the caller may see", async () => {
    const anonymous = await ask(await createTools(await workspace.session()), bash("cat staff/plan.md"));
    expect(anonymous.text).toMatch(/No such file or directory.*\[exit code 1]$/s);
    expect(anonymous.offered[0].description).not.toContain("staff");
    const staff = await ask(await createTools(await workspace.session({ groups: ["staff"] })), bash("cat staff/*"));
    expect(staff.text).toBe("secret OAuth plan\n");
    expect(staff.offered[0].description).toContain("staff/");
  });

  test("cuts long output at a line end", async () => {
    const tools = await createTools(await workspace.session(), { maxOutputChars: 16 });
    expect((await ask(tools, bash("cat long.txt"))).text).toMatch(/^line 1\nline 2\n\[cut after line 2 of 9000 lines/);
  });

  test("an abort stops the script", async () => {
    const session = await workspace.session();
    expect(await abortDuring(session, generateWith(await createTools(session)))).toBe(130);
  });
});

describe("bash-tool", () => {
  test("createBashTool runs over the sandbox, and keeps our note on a cut", async () => {
    const { tools } = await createBashTool({ sandbox: createSandbox(await workspace.session()), destination: "/" });
    const run = async (command) => JSON.parse((await ask(tools, ["bash", { command }])).text);
    expect(await run("grep -rl tokens .")).toEqual({ stdout: "./guides/auth.md\n", stderr: "", exitCode: 0 });
    expect((await run("cat long.txt")).stdout).toMatch(/\n\[cut after line \d+ of 9000 lines.*]\n$/);
  });

  test("paths and content stay text, and only /tmp takes writes", async () => {
    const sandbox = createSandbox(await workspace.session());
    expect(await sandbox.readFile(ODD)).toBe("odd one\n");
    await expect(sandbox.readFile("/x; echo y")).rejects.toThrow("No such file or directory");
    await expect(sandbox.readFile("/staff/plan.md")).rejects.toThrow("No such file or directory");
    await sandbox.writeFiles([{ path: `/tmp${ODD}`, content: "é $(echo x)\nEOF\n" }]);
    expect(await sandbox.readFile(`/tmp${ODD}`)).toBe("é $(echo x)\nEOF\n");
    await expect(sandbox.writeFiles([{ path: "/guides/auth.md", content: "x" }])).rejects.toThrow("Read-only");
  });

  test("createTools gives the two reading tools, at the mount point", async () => {
    const tools = await createBashTools(await mounted.session());
    const { text, offered } = await ask(tools, ["readFile", { path: "guides/deep/config.yaml" }]);
    expect(JSON.parse(text)).toEqual({ content: "auth: OAuth\n" });
    expect(offered.map(({ name }) => name)).toEqual(["bash", "readFile"]);
    expect(offered[0].description).toContain("documents in /workspace");
  });

  test("an abort stops the script", async () => {
    const session = await workspace.session();
    expect(await abortDuring(session, generateWith(await createBashTools(session)))).toBe(130);
  });
});

describe("deepagents", async () => {
  const toolsOver = (backend) => async (name, input) => {
    const tool = createFilesystemMiddleware({ backend }).tools.find((each) => each.name === name);
    const result = await tool.invoke(input);
    const content = result.content ?? result;
    return typeof content === "string" ? content : (content[0].text ?? content[0]);
  };
  const backend = createBackend(await workspace.session());
  const call = toolsOver(backend);

  test("ls", async () => {
    expect(await call("ls", { path: "/guides" })).toBe("/guides/auth.md (42 bytes)\n/guides/deep/ (directory)");
    expect(await call("ls", {})).not.toContain("staff");
    expect(await call("ls", { path: "/staff" })).toContain("No such file or directory");
  });

  test("read_file", async () => {
    const page = await call("read_file", { file_path: "/long.txt", offset: 10, limit: 2 });
    expect(page.match(/^line \d+$/gm)).toEqual(["line 11", "line 12"]);
    expect(page).toContain("9000");
    expect(await call("read_file", { file_path: "/long.txt", offset: 9000 })).toContain("has 9000 lines");
    expect(await call("read_file", { file_path: "/guides/deep/config.yaml" })).toContain("auth: OAuth");
    expect(await call("read_file", { file_path: ODD })).toContain("odd one");
    expect(await call("read_file", { file_path: "/empty.txt" })).not.toContain("Error");
    expect(await call("read_file", { file_path: "/guides" })).toContain("Is a directory");
    expect(await call("read_file", { file_path: "/logo.png" })).toMatchObject({ data: PNG.toString("base64") });
    expect((await backend.readRaw("/guides/deep/config.yaml")).data.content).toBe("auth: OAuth\n");
  });

  test.each([
    [{ pattern: "**/*.{md,yaml}" }, ["/guides/auth.md", "/guides/deep/config.yaml", ODD]],
    [{ pattern: "*.md", path: "/guides" }, ["/guides/auth.md"]],
    [{ pattern: "/guides/**/*.yaml" }, ["/guides/deep/config.yaml"]],
  ])("glob %j", async (input, paths) => {
    expect((await call("glob", input)).split("\n")).toEqual(paths);
  });

  test.each([
    [{ pattern: "OAuth" }, ["/guides/auth.md", "/guides/deep/config.yaml", "/latin1.txt"]],
    [{ pattern: "OAuth", glob: "*.{yaml,yml}" }, ["/guides/deep/config.yaml"]],
    [{ pattern: "OAuth", path: "/guides", glob: "deep/*" }, ["/guides/deep/config.yaml"]],
    [{ pattern: "OAuth", path: "/guides/auth.md" }, ["/guides/auth.md"]],
    [{ pattern: ".*B costs $5 -e" }, ["/guides/auth.md"]],
    [{ pattern: "odd", glob: "*.md" }, [ODD]],
  ])("grep %j", async (input, paths) => {
    expect((await call("grep", { ...input, output_mode: "files_with_matches" })).split("\n")).toEqual(paths);
  });

  test("grep takes a literal, stops at the cap, and tells a failure from no match", async () => {
    for (const input of [{ pattern: "O.uth" }, { pattern: "'; echo x; '" }, { pattern: "a\\|b", glob: "*.md" }]) {
      expect(await call("grep", input)).toContain("No matches found");
    }
    expect(await call("grep", { pattern: "line", glob: "*.none" })).toContain("No matches found");
    expect(await call("grep", { pattern: "x", path: "/staff" })).toContain("No such file or directory");
    const matches = [1, 2].map((line) => ({ path: "/long.txt", line, text: `line ${line}` }));
    expect(await backend.grep("line", "/", null, 2)).toEqual({ matches, truncated: true });
  });

  test("execute shares /tmp with the file tools, and the documents stay read-only", async () => {
    await call("write_file", { file_path: "/tmp/notes.md", content: "one\n" });
    expect(await call("execute", { command: "cat /tmp/notes.md; exit 3" })).toMatch(/^one\n.*exit code 3]$/s);
    expect(await call("write_file", { file_path: "/new.md", content: "x" })).toContain("Read-only");
    const edit = { file_path: "/guides/auth.md", old_string: "Auth", new_string: "x" };
    expect(await call("edit_file", edit)).toContain("read-only");
  });

  test("paths are the shell's under a mount point", async () => {
    const under = toolsOver(createBackend(await mounted.session()));
    expect(await under("glob", { pattern: "**/*.yaml" })).toBe("/workspace/guides/deep/config.yaml");
    expect(await under("grep", { pattern: "tokens" })).toContain("/workspace/guides/auth.md");
  });

  test("an abort stops the script", async () => {
    const session = await workspace.session();
    const run = (signal) => toolsOver(createBackend(session, { signal }));
    expect(await abortDuring(session, (command, signal) => run(signal)("execute", { command }))).toBe(130);
  });
});
