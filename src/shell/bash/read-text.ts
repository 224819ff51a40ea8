import { type Command as BashCommand, type CommandNode, parse, type ScriptNode } from "just-bash";
import { forEachPipeline, groupOf, literalOf, nameOf, pipelineOf, statementOf } from "../syntax.js";
import { toLosslessText } from "./stray-bytes.js";

/*
 * just-bash keeps variables as text, but `read` and `mapfile` fill them with undecoded bytes, which garbles whatever is
 * not ASCII. So each is followed by a command that decodes what it read.
 */

export const DECODE = "__grepfs_decode";
const IDENTIFIER = /^[A-Za-z_]\w*$/;
/** What comes from a numbered descriptor is text already, so it takes a UTF-8 sequence to tell. */
const MAY_BE_BYTES = /^(?=.*?[\xc2-\xf4][\x80-\xbf])[\0-\xff]*$/s;

function decoded(value: string | undefined): string | undefined {
  return value !== undefined && MAY_BE_BYTES.test(value) ? toLosslessText(value) : undefined;
}

/** Takes the exit code to pass on, the names of variables, and then perhaps an array's name and its elements. */
export const decodeCommand: BashCommand = {
  name: DECODE,
  execute: async ([exitCode, names, array, ...elements], { env, assignShellVariable }) => {
    for (const name of names.split(",")) {
      const text = decoded(env.get(name));
      if (text) env.set(name, text);
    }
    for (const [index, element] of elements.entries()) {
      const text = decoded(element);
      if (text) await assignShellVariable?.(array, text, String(index));
    }
    return { stdout: "", stderr: "", exitCode: Number(exitCode) };
  },
};

export function decodeWhatIsRead(script: ScriptNode): void {
  forEachPipeline(script, (pipeline, isTested) => {
    if (pipeline.commands.length === 1) pipeline.commands[0] = withDecoding(pipeline.commands[0], isTested);
  });
}

function withDecoding(command: CommandNode, isTested: boolean): CommandNode {
  const name = nameOf(command);
  if (command.type !== "SimpleCommand" || (name !== "read" && name !== "mapfile" && name !== "readarray"))
    return command;
  const args = command.args.map((word) => literalOf(word) ?? "");
  const names = args.filter((arg, at) => IDENTIFIER.test(arg) && !/^-\w*[dp]$/.test(args[at - 1] ?? ""));
  const array =
    name === "read" ? args.find((_, at) => /^-\w*a$/.test(args[at - 1] ?? "")) : (names.at(-1) ?? "MAPFILE");
  const elements = array && IDENTIFIER.test(array) ? `${array} "\${${array}[@]}"` : "";
  const [decoding] = parse(`${DECODE} "$?" ${names.join() || "REPLY"} ${elements}`).statements[0].pipelines;
  return groupOf(statementOf(pipelineOf(command), true), statementOf(decoding, isTested));
}
