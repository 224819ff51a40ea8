import { countNewlines, toBytes } from "../../../bytes.js";
import { defineFilter, expectOperands, readAll } from "./filter.js";
import { parseOffset } from "./values.js";

export const cmp = defineFilter(
  {
    usage: "FILE1 [FILE2]\nTell where two files first differ.",
    options: { silent: "-s --quiet --silent", limit: "-n --bytes=" },
  },
  async (call, args) => {
    expectOperands(args.operands, 1, 2);
    const names = [args.operands[0], args.operands[1] ?? "-"];
    const silent = args.has("silent");
    const texts = await readAll(call, names, silent ? { report: () => undefined } : {});
    if (!texts) return 2;
    const [first, second] = texts.map((text) => text.slice(0, parseOffset(args.value("limit"), "--bytes")));
    if (first === second) return 0;
    if (silent) return 1;
    let at = 0;
    while (first.charCodeAt(at) === second.charCodeAt(at)) at++;
    const lines = countNewlines(first, 0, at);
    if (at < first.length && at < second.length) {
      call.write(toBytes(`${names.join(" ")} differ: byte ${at + 1}, line ${lines + 1}\n`));
    } else {
      const place = first[at - 1] === "\n" ? `line ${lines}` : `in line ${lines + 1}`;
      call.warn(
        `EOF on ${names[at < first.length ? 1 : 0]} ${at === 0 ? "which is empty" : `after byte ${at}, ${place}`}`,
      );
    }
    return 1;
  },
);
