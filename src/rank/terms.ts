import { ALL, foldBytes, type Plan } from "../backend/plan.js";
import { toBytes } from "../bytes.js";
import { GrepfsError } from "../errors.js";

const MAX_WORD_LENGTH = 64;
const MAX_QUERY_LENGTH = 2000;
/** More would narrow nothing. */
const MAX_TERMS_IN_PLAN = 64;

/** Scripts without spaces between words. They count by characters and by pairs of characters. */
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}ー";
const WORD = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}_])+`, "gu");
const PLAIN_WORD = new RegExp(`^[A-Za-z0-9][a-z0-9]{0,${MAX_WORD_LENGTH - 1}}$`);
const IDENTIFIER_JOINT = /_+|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;

const STOP_WORDS = new Set(
  `a about am an and any anything are as at be been but by can could did do does for from get had has have how i if in
  into is it its let me my of on or our s should so t than that the their them then there these they this to us was we
  were what when where which who why will with would you your`.split(/\s+/),
);

const CHINESE_STOP_WORDS = /如何|怎[么样]|为?什么|是否|可以|(?<!目)的|[吗呢]/g;

/** Each is tried once, in this order, and must leave this many letters. */
const SUFFIXES: readonly (readonly [RegExp, number])[] = [
  [/s$(?<![su]s)/, 3],
  [/(?:ing|ed)$(?<!eed|embed)(?<=[aeiouy].*(?:ing|ed))/, 3],
  [/ly$/, 5],
  [/(?:ation|ate?|ment|(?<=[ts])ion)$/, 5],
  [/(?:ie|[eiy])$/, 3],
  [/[bdgmnprt]$(?<=\1(.))/, 3],
];

/** Light English stemming. A stem is always a prefix of its word, so the trigram index can find the files with it. */
function stem(word: string): string {
  if (!/^[a-z]{4,}$/.test(word)) return word;
  let rest = word;
  for (const [suffix, least] of SUFFIXES) {
    const at = rest.search(suffix);
    if (at >= least) rest = rest.slice(0, at);
  }
  return rest;
}

/** An identifier counts as a whole, and then by its parts. */
function wordsOf(identifier: string): string[] {
  const parts = identifier.split(IDENTIFIER_JOINT).filter((part) => part.length > 1 && part !== identifier);
  return [identifier, ...parts].filter(({ length }) => length <= MAX_WORD_LENGTH).map((word) => word.toLowerCase());
}

function pairsOf(characters: readonly string[]): string[] {
  return characters.slice(1).map((character, at) => characters[at] + character);
}

export function termsOf(text: string): string[] {
  if (PLAIN_WORD.test(text)) return [stem(text.toLowerCase())];
  return [...text.matchAll(WORD)].flatMap(([word, unspaced]) =>
    unspaced ? [...word, ...pairsOf([...word])] : wordsOf(word).map(stem),
  );
}

export interface QueryTerm {
  readonly text: string;
  readonly weight: number;
}

/** Common words count only in a query that has no others. */
export function queryTermsOf(query: string): QueryTerm[] {
  if (query.length > MAX_QUERY_LENGTH)
    throw new GrepfsError("invalid_input", `the query is over ${MAX_QUERY_LENGTH} characters: shorten it`);
  if (query.trim() === "") throw new GrepfsError("invalid_input", "the query is empty");
  const telling = [...query.replace(CHINESE_STOP_WORDS, " ").matchAll(WORD)].filter(
    ([word]) => !STOP_WORDS.has(word.toLowerCase()),
  );
  const weights = new Map<string, number>();
  const add = (terms: readonly string[], weight: number) => {
    for (const term of terms) weights.set(term, Math.max(weight, weights.get(term) ?? 0));
  };
  for (const [word, unspaced] of telling.length > 0 ? telling : query.matchAll(WORD)) {
    if (unspaced) add([...word].length === 1 ? [word] : pairsOf([...word]), 1);
    else {
      const terms = wordsOf(word).map(stem);
      add(terms, 1 / terms.length);
      add(terms.slice(0, 1), 1);
    }
  }
  return [...weights].map(([text, weight]) => ({ text, weight }));
}

/** Every file with one of the terms meets it. The index folds only ASCII, so other cased letters are left out. */
export function planOf(terms: readonly QueryTerm[]): Plan {
  const parts = terms.map(({ text }): Plan => {
    const [longest] = text.split(/[^\w\p{Lo}]/u).sort((a, b) => b.length - a.length);
    return longest ? { kind: "text", text: foldBytes(toBytes(longest)) } : ALL;
  });
  return parts.includes(ALL) || parts.length > MAX_TERMS_IN_PLAN ? ALL : { kind: "or", parts };
}
