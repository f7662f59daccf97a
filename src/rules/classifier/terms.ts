import { BUILT_IN_CLASSES, type BuiltInClass } from '../classes';
import { wordSet } from './vocabulary/list';
import { TERMS } from './vocabulary/terms';

export interface Term {
  readonly phrase: string;
  readonly class: BuiltInClass;
  readonly strength: 'sure' | 'plain' | 'contextual';
  readonly followers: ReadonlySet<string>;
  readonly isOpen: boolean;
  readonly spoilers: ReadonlySet<string>;
  readonly types: ReadonlySet<string>;
}

/** A term, and the words on each side of it in a name. */
export interface Mention {
  readonly term: Term;
  readonly before: readonly string[];
  readonly after: readonly string[];
}

function expand(pattern: string): string[] {
  return pattern
    .trim()
    .split(/\s+/)
    .map((choice) => choice.split('|'))
    .reduce((phrases, words) => phrases.flatMap((phrase) => words.map((word) => `${phrase} ${word}`)));
}

function termsOf(name: BuiltInClass): Term[] {
  const { followers = '', spoilers = '', types = '', open = '', ...phrases } = TERMS[name];
  const shared = {
    class: name,
    followers: wordSet(followers),
    spoilers: wordSet(spoilers),
    types: wordSet(`STRING BYTES JSON ${types}`),
  };
  const opened = wordSet(open);
  return (['contextual', 'plain', 'sure'] as const).flatMap((strength) =>
    (phrases[strength]?.split(',') ?? [])
      .flatMap(expand)
      .map((phrase) => ({ ...shared, phrase, strength, isOpen: opened.has(phrase) })),
  );
}

const ALL_TERMS = BUILT_IN_CLASSES.flatMap(termsOf);
const BY_PHRASE = new Map<string, Term[]>();
for (const term of ALL_TERMS) BY_PHRASE.set(term.phrase, [...(BY_PHRASE.get(term.phrase) ?? []), term]);
const LONGEST_PHRASE = Math.max(...ALL_TERMS.map((term) => term.phrase.split(' ').length));

export const TERM_WORDS: readonly string[] = [
  ...ALL_TERMS.flatMap((term) => term.phrase.split(' ')),
  ...Object.values(TERMS).flatMap(({ followers = '', spoilers = '' }) => [
    ...wordSet(`${followers} ${spoilers}`),
  ]),
];

/**
 * The terms in a name, last first, since the last noun says what a thing is.
 * A term that needs no context hides those inside it: `ip_address` mentions no postal address.
 */
export function mentionsIn(words: readonly string[]): Mention[] {
  const mentions: Mention[] = [];
  let hiddenFrom = words.length;
  for (let end = words.length; end > 0; end--) {
    for (let start = Math.max(0, end - LONGEST_PHRASE); start < Math.min(end, hiddenFrom); start++) {
      for (const term of BY_PHRASE.get(words.slice(start, end).join(' ')) ?? []) {
        mentions.push({ term, before: words.slice(0, start), after: words.slice(end) });
        if (term.strength !== 'contextual') hiddenFrom = start;
      }
    }
  }
  return mentions;
}
