import { lazy } from './lazy';
import { termWords } from './terms';
import { ABBREVIATIONS } from './vocabulary/abbreviations';
import { HANGUL, ROMANISED_KOREAN } from './vocabulary/korean';
import { OTHER_LANGUAGES } from './vocabulary/languages';
import { wordSet } from './vocabulary/list';
import * as modifiers from './vocabulary/modifiers';
import * as nouns from './vocabulary/nouns';
import { SIGNS } from './vocabulary/signs';

const meanings = lazy(() => {
  const index = new Map<string, readonly string[]>();
  for (const list of [termWords(), ...[SIGNS, modifiers, nouns].flatMap(Object.values<Iterable<string>>)]) {
    for (const word of list) index.set(word, [word]);
  }
  for (const glossary of [ABBREVIATIONS, ROMANISED_KOREAN, HANGUL, OTHER_LANGUAGES]) {
    for (const [english, spellings] of Object.entries(glossary)) {
      const meaning = english.split(' ');
      for (const spelling of wordSet(spellings)) index.set(spelling, meaning);
    }
  }
  return index;
});

/** The English words, in the singular, that a known word stands for. */
export function meaningOf(word: string): readonly string[] | undefined {
  const known = meanings();
  const meaning = known.get(word);
  if (meaning || word.length < 3 || !word.endsWith('s')) return meaning;
  if (word.endsWith('ies')) return known.get(`${word.slice(0, -3)}y`) ?? known.get(word.slice(0, -1));
  return known.get(word.slice(0, -1)) ?? (/[sxhr]es$/.test(word) ? known.get(word.slice(0, -2)) : undefined);
}

/** With fewer letters, too many acronyms would read as words. */
const SHORTEST_SKELETON = 4;

function skeletonOf(word: string): string {
  return word.replace(/(?<=.)[aeiou]/g, '').replace(/(.)\1/g, '$1');
}

/** English words by their consonants; undefined where two words share them, as `street` and `start` do. */
const wordsBySkeleton = lazy(() => {
  const index = new Map<string, string | undefined>();
  for (const word of new Set([...meanings().values()].flat())) {
    const skeleton = skeletonOf(word);
    if (skeleton.length >= SHORTEST_SKELETON) index.set(skeleton, index.has(skeleton) ? undefined : word);
  }
  return index;
});

/** The known word that an abbreviation leaves the vowels out of: `guardian` for `grdn`. */
export function withVowels(short: string): readonly string[] | undefined {
  if (short.length < SHORTEST_SKELETON || /.[aeiou]/.test(short)) return undefined;
  const word = wordsBySkeleton().get(skeletonOf(short));
  return word === undefined ? undefined : [word];
}
