import { TERM_WORDS } from './terms';
import { ABBREVIATIONS } from './vocabulary/abbreviations';
import { HANGUL, ROMANISED_KOREAN } from './vocabulary/korean';
import { OTHER_LANGUAGES } from './vocabulary/languages';
import { wordSet } from './vocabulary/list';
import * as modifiers from './vocabulary/modifiers';
import * as nouns from './vocabulary/nouns';
import { SIGNS } from './vocabulary/signs';

const MEANINGS = new Map<string, readonly string[]>();
for (const list of [
  TERM_WORDS,
  ...Object.values(SIGNS),
  ...Object.values(modifiers),
  ...Object.values(nouns),
]) {
  for (const word of list) MEANINGS.set(word, [word]);
}
for (const glossary of [ABBREVIATIONS, ROMANISED_KOREAN, HANGUL, OTHER_LANGUAGES]) {
  for (const [english, spellings] of Object.entries(glossary)) {
    for (const spelling of wordSet(spellings)) MEANINGS.set(spelling, english.split(' '));
  }
}

export const LONGEST_WORD = Math.max(...[...MEANINGS.keys()].map((word) => word.length));

/** The English words, in the singular, that a known word stands for. */
export function meaningOf(word: string): readonly string[] | undefined {
  const meaning = MEANINGS.get(word);
  if (meaning || word.length < 3 || !word.endsWith('s')) return meaning;
  if (word.endsWith('ies')) return MEANINGS.get(`${word.slice(0, -3)}y`) ?? MEANINGS.get(word.slice(0, -1));
  return (
    MEANINGS.get(word.slice(0, -1)) ?? (/[sxhr]es$/.test(word) ? MEANINGS.get(word.slice(0, -2)) : undefined)
  );
}

/** With fewer letters, too many acronyms would read as words. */
const SHORTEST_SKELETON = 4;

function skeletonOf(word: string): string {
  return word.replace(/(?<=.)[aeiou]/g, '').replace(/(.)\1/g, '$1');
}

/** English words by their consonants; undefined where two words share them, as `street` and `start` do. */
const BY_SKELETON = new Map<string, string | undefined>();
for (const word of new Set([...MEANINGS.values()].flat())) {
  const skeleton = skeletonOf(word);
  if (skeleton.length >= SHORTEST_SKELETON)
    BY_SKELETON.set(skeleton, BY_SKELETON.has(skeleton) ? undefined : word);
}

/** The known word that an abbreviation leaves the vowels out of: `guardian` for `grdn`. */
export function withVowels(short: string): readonly string[] | undefined {
  const word = /.[aeiou]/.test(short) ? undefined : BY_SKELETON.get(skeletonOf(short));
  return word === undefined ? undefined : [word];
}
