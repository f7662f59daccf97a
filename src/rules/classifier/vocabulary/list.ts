/** The words of a list that is written with spaces between them. */
export function wordSet(list: string): ReadonlySet<string> {
  return new Set(list.match(/\S+/g));
}

/** Other spellings, with spaces between them, by the English words that they stand for. */
export type Glossary = Readonly<Record<string, string>>;
