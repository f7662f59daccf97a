import { abbreviates, kindOf, type Subject, subjectOf, topicOf } from './subject';
import { mentionsIn, type Term } from './terms';
import { wordsOf } from './words';

/** A table or a nested record: what it is about, and what its columns mention. */
export interface Context {
  /** Its own name's words or, when those say nothing, as with `properties`, those of what holds it. */
  readonly topic: readonly string[];
  readonly subject: Subject;
  readonly parent: Context | undefined;
  /** The words of its own columns' names. */
  readonly words: ReadonlySet<string>;
  /** The terms that end its own columns' names. */
  readonly terms: readonly Term[];
  /** A word such as `wr` or `cu` that opens most of its columns' names, and so says nothing. */
  readonly prefix: string | undefined;
}

const FEWEST_PREFIXED = 3;

function sharedPrefix(names: readonly (readonly string[])[]): string | undefined {
  const counts = new Map<string, number>();
  for (const [first = '', second] of names) if (second) counts.set(first, (counts.get(first) ?? 0) + 1);
  const needed = Math.max(FEWEST_PREFIXED, Math.floor(names.length / 2) + 1);
  return [...counts].find(([word, count]) => count >= needed && kindOf(word) === 'unknown')?.[0];
}

function describe(name: string, columns: readonly string[], parent: Context | undefined): Context {
  const names = columns.map(wordsOf);
  const own = topicOf(wordsOf(name));
  const topic = own.length === 0 && parent ? parent.topic : own;
  const terms = names.flatMap(mentionsIn).filter(({ after }) => after.every((word) => word === 'code'));
  return {
    topic,
    subject: subjectOf(topic) ?? { noun: name, kind: 'unknown' },
    parent,
    words: new Set(names.flat()),
    terms: [...new Set(terms.map(({ term }) => term))],
    prefix: sharedPrefix(names),
  };
}

function splitPath(path: string): [record: string, name: string] {
  const dot = path.lastIndexOf('.');
  return [path.slice(0, Math.max(dot, 0)), path.slice(dot + 1)];
}

/** Gives, for each column's path, its own name and the record or table that holds it. */
export function contextsOf(table: string, paths: readonly string[]): (path: string) => [string, Context] {
  const members = new Map<string, string[]>();
  for (const [record, name] of paths.map(splitPath)) {
    const names = members.get(record);
    if (names) names.push(name);
    else members.set(record, [name]);
  }
  const contexts = new Map([['', describe(splitPath(table)[1], members.get('') ?? [], undefined)]]);
  const contextOf = (record: string): Context => {
    let context = contexts.get(record);
    if (!context) {
      const [outer, name] = splitPath(record);
      context = describe(name, members.get(record) ?? [], contextOf(outer));
      contexts.set(record, context);
    }
    return context;
  };
  return (path) => {
    const [record, name] = splitPath(path);
    return [name, contextOf(record)];
  };
}

/** Whether a word in a column's name only repeats which table it is in. */
export function namesContext(word: string, context: Context): boolean {
  return (
    word === context.prefix ||
    word === context.subject.noun ||
    (kindOf(word) === 'unknown' && word.length <= 4 && abbreviates(word, context.topic.join('')))
  );
}

/** Whether each row is a person, going by the table's name or, where that leaves it open, by its columns. */
export function holdsPeople({ subject, terms }: Context): boolean {
  const has = (...wanted: string[]): boolean =>
    terms.some(
      (term) => term.strength !== 'personal' && (wanted.includes(term.class) || wanted.includes(term.phrase)),
    );
  switch (subject.kind) {
    case 'person':
      return true;
    case 'perhaps-person':
    case 'unknown':
      return (
        has('birth_date', 'demographic', 'person_name') ||
        (subject.noun === 'account'
          ? has('email') && has('password', 'password hash')
          : has('email', 'mobile', 'mobile phone'))
      );
    default:
      return false;
  }
}
