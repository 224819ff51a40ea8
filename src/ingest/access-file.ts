import { readFile } from "node:fs/promises";
import { invalid, messageOf } from "../errors.js";
import { checkKeys, type Fields, settingsText } from "./checks.js";
import { Policy } from "./policy.js";
import { parseYaml } from "./yaml.js";

/** Reads a JSON or YAML file that holds a list of rules, or `{ access, defaultAccess }`. */
export async function readAccessFile(file: string): Promise<Fields> {
  try {
    const parsed = parseYaml(settingsText(await readFile(file), "it"));
    if (parsed === null) throw new Error('it is empty: write "[]" for no rules');
    const fields = Array.isArray(parsed) ? { access: parsed } : checkKeys(parsed, ["access", "defaultAccess"], "it");
    // Checked here, so that the message names the file.
    new Policy(fields.access, fields.defaultAccess);
    return fields;
  } catch (error) {
    throw invalid(`cannot use the access file ${file}: ${messageOf(error)}`);
  }
}
