/** Parses YAML, and so JSON. Loaded with `import()`, since most runs never need it. */
import { isScalar, parseDocument, visit } from "yaml";

/** Throws the first error, a duplicate key or an unknown tag included. */
export function parseYaml(text: string): unknown {
  const document = parseDocument(text.replace(/\r\n?/g, "\n"), { merge: true, logLevel: "error" });
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) throw new Error(`not valid YAML or JSON: ${problem.message.split(/:?\n/)[0]}`);
  // Group names such as 007 and 1.10 must stay as they were written.
  visit(document, (_, node) => {
    if (isScalar(node) && typeof node.value === "number") node.value = node.source;
  });
  return document.toJS();
}
