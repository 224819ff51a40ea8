import type { FileEntry } from "../tree/entry.js";
import { bestPlaces } from "./evidence.js";

const LANGUAGES = "ar|cn|cs|da|de|el|en|es|fi|fr|he|hi|hu|id|it|ja|jp|ko|nl|no|pl|pt|ro|ru|sv|th|tr|uk|vi|zh";
/** As in `/fr/start.md`, `/docs/pt-BR/start.md` and `/start.fr.md`. */
const LANGUAGE_IN_PATH = new RegExp(`[/.]((?:${LANGUAGES})(?:[-_](?:[a-z]{2}|han[st]))?)(?=[/.])`, "i");
const USUAL = "";
/** A query that is only an identifier matches every language about equally, and should get the usual one. */
const LEAD_OF_USUAL = 1.25;
const FILES_CONSULTED = 30;
const FILES_FOR_EACH_LANGUAGE = 3;

interface Variant {
  readonly language: string;
  /** The path without its language. */
  readonly page: string;
}

const variants = new WeakMap<FileEntry, Variant>();

function variantOf(file: FileEntry): Variant {
  let variant = variants.get(file);
  if (variant) return variant;
  const code = LANGUAGE_IN_PATH.exec(file.path)?.[1] ?? USUAL;
  variant = { language: /^en/i.test(code) ? USUAL : code, page: file.path.replace(LANGUAGE_IN_PATH, "") };
  variants.set(file, variant);
  return variant;
}

/**
 * The places of the files that are also there in the query's language, which is the one whose keywords match best.
 * Left alone, the translations of one page would fill the results.
 */
export function translationsAmong(files: readonly FileEntry[], keywordScores: Float64Array): Set<number> {
  const all = files.map(variantOf);
  const translations = new Set<number>();
  if (all.every(({ language }) => language === all[0].language)) return translations;
  const wanted = languageOf(
    bestPlaces(keywordScores, FILES_CONSULTED).map((place) => [all[place].language, keywordScores[place]]),
  );
  const pages = new Set<string>();
  for (const { language, page } of all) if (language === wanted) pages.add(page);
  all.forEach(({ language, page }, place) => {
    if (language !== wanted && pages.has(page)) translations.add(place);
  });
  return translations;
}

function languageOf(bestFirst: readonly (readonly [language: string, score: number])[]): string {
  const strengthOf = (language: string) =>
    bestFirst
      .filter(([other]) => other === language)
      .slice(0, FILES_FOR_EACH_LANGUAGE)
      .reduce((sum, [, score]) => sum + score * (language === USUAL ? LEAD_OF_USUAL : 1), 0);
  return (
    [...new Set(bestFirst.map(([language]) => language))].sort((a, b) => strengthOf(b) - strengthOf(a))[0] ?? USUAL
  );
}
