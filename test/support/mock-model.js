import { MockLanguageModelV3 } from "ai/test";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

/** A model that makes each `[tool, input]` call in turn, and then answers with the last result that it was sent. */
export function modelCalling(...calls) {
  return new MockLanguageModelV3({
    doGenerate: async ({ prompt }) => {
      const results = prompt.filter(({ role }) => role === "tool").map(({ content }) => content[0].output.value);
      const [toolName, input] = calls[results.length] ?? [];
      const answer = results.at(-1);
      const part = toolName
        ? { type: "tool-call", toolCallId: `call-${results.length}`, toolName, input: JSON.stringify(input) }
        : { type: "text", text: typeof answer === "string" ? answer : JSON.stringify(answer) };
      return { content: [part], finishReason: { unified: toolName ? "tool-calls" : "stop" }, usage, warnings: [] };
    },
  });
}
