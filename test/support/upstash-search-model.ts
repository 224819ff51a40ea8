const MAX_LIMIT = 1000;
const MAX_OFFSET = 10_000;
/** Tantivy's default tokenizer drops these. */
const LONG_WORD = /\S{41,}/g;

/**
 * The documented rules of Upstash Redis Search, for one index of JSON documents. It refuses whatever it does not model.
 * Indexing lags as far as the rules allow: nothing written is found before SEARCH.WAITINDEXING.
 */
export class SearchModel {
  #index;

  constructor(redis) {
    this.redis = redis;
  }

  takes(name) {
    return /^(SEARCH\.|JSON\.|DEL$)/.test(name);
  }

  async run(name, args) {
    const index = this.#index?.name === args[0] ? this.#index : undefined;
    switch (name) {
      case "JSON.MSET":
        return this.#write(args);
      case "DEL":
        for (const key of args) this.#index?.documents.delete(key);
        return this.redis.del(args);
      case "SEARCH.CREATE":
        return this.#create(args);
      case "SEARCH.DROP":
        if (index) this.#index = undefined;
        return index ? 1 : 0;
      case "SEARCH.WAITINDEXING":
        if (index) await this.#catchUp(index);
        return index ? 1 : 0;
      case "SEARCH.COUNT":
        return index ? matching(index, args[1]).length : -1;
      case "SEARCH.QUERY":
        return index ? query(index, args) : null;
      default:
        throw new Error(`ERR ${name} is not modelled`);
    }
  }

  /** This Redis has no JSON type, so documents are kept as strings. */
  #write(args) {
    if (args.some((arg, at) => at % 3 === 1 && arg !== "$")) throw new Error("ERR only the root path is modelled");
    for (let at = 0; at < args.length; at += 3) this.#index?.pending.add(args[at]);
    return this.redis.sendCommand(["MSET", ...args.filter((_, at) => at % 3 !== 1)]);
  }

  async #create([name, ...args]) {
    const definition = args.join(" ");
    const [, existsOk, prefix, schema] = /^(EXISTSOK )?ON JSON PREFIX 1 (\S+) SCHEMA (.+)$/.exec(definition) ?? [];
    const fields = [...(schema ?? "").matchAll(/(\w+) (TEXT NOSTEM|KEYWORD|U64 FAST|U64)/g)];
    if (fields.map(([field]) => field).join(" ") !== schema) throw new Error("ERR this index is not modelled");
    if (this.#index) {
      if (existsOk && this.#index.name === name && this.#index.schema === schema) return 0;
      throw new Error("ERR the index exists");
    }
    const types = Object.fromEntries(fields.map(([, field, type]) => [field, type]));
    this.#index = {
      name,
      prefix,
      schema,
      types,
      documents: new Map(),
      pending: new Set(await this.redis.keys(`${prefix}*`)),
    };
    return 1;
  }

  async #catchUp({ prefix, types, documents, pending }) {
    const keys = [...pending].filter((key) => key.startsWith(prefix));
    pending.clear();
    const values = keys.length > 0 ? await this.redis.mGet(keys) : [];
    for (const [at, value] of values.entries()) {
      if (value === null) continue;
      const source = JSON.parse(value);
      documents.set(
        keys[at],
        Object.fromEntries(Object.entries(types).map(([field, type]) => [field, indexed(source[field], type)])),
      );
    }
  }
}

/** A field of the wrong type is skipped without a word. */
function indexed(value, type) {
  if (typeof value !== (type.startsWith("U64") ? "number" : "string")) return undefined;
  if (!type.startsWith("TEXT")) return value;
  return {
    words: ` ${value
      .toLowerCase()
      .replace(/[^\p{L}\p{N} ]+/gu, " ")
      .replace(LONG_WORD, "")} `,
  };
}

function query(index, [, filter, ...options]) {
  const [, limit = 10, offset = 0, field] =
    /^(?:LIMIT (\d+) )?(?:OFFSET (\d+) )?NOCONTENT(?: ORDERBY (\w+) ASC)?$/.exec(options.join(" ")) ?? [null, 0];
  if (limit < 1 || limit > MAX_LIMIT || offset > MAX_OFFSET) throw new Error("ERR bad query options");
  if (field && !index.types[field]?.endsWith("FAST")) throw new Error("ERR ORDERBY needs a FAST field");
  const found = matching(index, filter).reverse();
  if (field) found.sort(([, a], [, b]) => a[field] - b[field]);
  return found.slice(Number(offset), Number(offset) + Number(limit)).map(([key]) => [key, "1"]);
}

function matching({ documents }, json) {
  const filter = JSON.parse(json);
  return [...documents].filter(([, document]) => meets(document, filter));
}

function meets(document, filter) {
  return Object.entries(filter).every(([name, condition]) => {
    if (name === "$must") return condition.every((part) => meets(document, part));
    if (name === "$should") return "$must" in filter || condition.some((part) => meets(document, part));
    if (typeof condition !== "object") throw new Error("ERR fuzzy matching is not modelled");
    const value = document[name];
    return Object.entries(condition).every(([operator, operand]) => {
      if (operator === "$eq") return value?.words ? value.words.includes(` ${operand} `) : value === operand;
      if (operator === "$gte") return value >= operand;
      if (operator === "$lt") return value < operand;
      throw new Error(`ERR ${operator} is not modelled`);
    });
  });
}
