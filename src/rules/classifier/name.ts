import { type Mention, mentionsIn } from './terms';
import { wordsOf } from './words';

export interface Name {
  readonly words: readonly string[];
  readonly mentions: readonly Mention[];
}

/** A warehouse repeats few names across many tables, so a sweep reads most of them from here. */
const remembered = new Map<string, Name>();
const MOST_REMEMBERED = 20_000;

export function readName(text: string): Name {
  let name = remembered.get(text);
  if (!name) {
    const words = wordsOf(text);
    name = { words, mentions: mentionsIn(words) };
    if (remembered.size === MOST_REMEMBERED) remembered.clear();
    remembered.set(text, name);
  }
  return name;
}
