// Answers a question from a folder of documents:
//   AI_GATEWAY_API_KEY=... node examples/docs-assistant.mjs ./docs "How do I restrict a page to staff?"
import { generateText, stepCountIs } from "ai";
import { openWorkspace } from "grepfs";
import { createTools } from "grepfs/ai-sdk";

const [folder, question] = process.argv.slice(2);
if (!question) {
  console.error("usage: node docs-assistant.mjs FOLDER QUESTION");
  process.exit(2);
}

const workspace = await openWorkspace({ store: "memory:" });
await workspace.index(folder);

// One session for each conversation. Pass the user's groups, and the model sees only what that user may.
const session = await workspace.session({ groups: [] });

const { text } = await generateText({
  model: process.env.MODEL ?? "anthropic/claude-sonnet-4.5",
  system: "Answer from the documents alone. Search before you answer, and cite each file that you use.",
  prompt: question,
  tools: await createTools(session),
  stopWhen: stepCountIs(12),
  onStepFinish: ({ toolCalls }) => {
    for (const { input } of toolCalls) console.error(`$ ${input.command}`);
  },
});

console.log(text);
await workspace.close();
