import type { BuiltInClass } from '../classes';
import { type Context, contextsOf } from './context';
import { ownerOf } from './ownership';
import { kindOf } from './subject';
import { type Mention, mentionsIn } from './terms';
import { wordSet } from './vocabulary/list';
import { FACTS, OPENERS, QUALIFIERS } from './vocabulary/modifiers';
import { wordsOf } from './words';

export interface Column {
  /** Names from the top-level column down, joined by dots. */
  readonly path: string;
  /** The GoogleSQL name of its type; for an array, of its elements. */
  readonly type: string;
}

export interface Verdict {
  /** Undefined when the names do not point to personal data. */
  readonly class: BuiltInClass | undefined;
  readonly reason: string;
}

/** Names that take their meaning from the record or table: `phones.number`, `name.first`. */
const PARTS = wordSet(`
  value string text number address key hash line first last middle given family full formatted raw encrypted
`);
/** The same, but only inside a record: a table's `date` or `code` is about the row. */
const NESTED_PARTS = wordSet('date day month year code detail x y');

const NOTHING: Verdict = { class: undefined, reason: 'no word of the name points to personal data' };

/** Why the words around a term, or the column's type, give it another meaning. */
function objection({ term, before, after }: Mention, type: string): string | undefined {
  if (!term.types.has(type)) return `a column of type ${type} does not hold it`;
  const opener = before.find(
    (word, index) => OPENERS.has(word) && (index === 0 || word === 'is' || word === 'has'),
  );
  if (opener) return `"${opener}" makes it a switch or a measure`;
  const previous = before.at(-1) ?? '';
  if (term.spoilers.has(previous)) return `"${previous}" gives it another meaning`;
  const head = after.find((word) => {
    if (word.length === 1 || term.followers.has(word) || QUALIFIERS.has(word)) return false;
    return term.strength === 'sure' ? FACTS.has(word) : kindOf(word) !== 'person';
  });
  return head && `the column holds its "${head}"`;
}

function judge(mention: Mention, type: string, context: Context): Verdict {
  const { phrase, class: name, strength } = mention.term;
  const against = objection(mention, type);
  if (against) return { class: undefined, reason: `the name says "${phrase}", but ${against}` };
  const { noun, personal } = ownerOf(mention, context);
  if (!personal)
    return { class: undefined, reason: `"${phrase}" of "${noun}" is not known to be a person's` };
  return {
    class: name,
    reason: `the name says "${phrase}"${strength === 'personal' ? `, of "${noun}"` : ''}`,
  };
}

function classify(name: string, type: string, context: Context): Verdict {
  const words = wordsOf(name);
  const isPart = (word: string): boolean => PARTS.has(word) || (!!context.parent && NESTED_PARTS.has(word));
  const borrowed = words.length > 0 && words.every(isPart) ? mentionsIn([...context.topic, ...words]) : [];
  const verdicts = [
    ...borrowed
      .filter(({ before }) => before.length < context.topic.length)
      .map((mention) => judge(mention, type, context.parent ?? context)),
    ...mentionsIn(words).map((mention) => judge(mention, type, context)),
  ];
  return verdicts.find((verdict) => verdict.class) ?? verdicts[0] ?? NOTHING;
}

/**
 * Judges each column of a table from names and types alone. Verdicts come in the order of the columns,
 * and do not depend on it.
 */
export function classifyColumns(table: string, columns: readonly Column[]): Verdict[] {
  const locate = contextsOf(
    table,
    columns.map(({ path }) => path),
  );
  return columns.map(({ path, type }) => {
    const [name, context] = locate(path);
    return classify(name, type, context);
  });
}
