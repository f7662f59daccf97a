import type { Dialect } from '../types';
import { list, node, unsupported, variant } from './tree';

export interface Name {
  /** As written, without quotes. */
  readonly text: string;
  /** Equal for two names that mean the same column or alias. */
  readonly key: string;
  readonly quoted: boolean;
}

export function nameFrom(dialect: Dialect, text: string, quoted = false): Name {
  if (dialect === 'bigquery') return { text, key: text.toLowerCase(), quoted };
  return { text, key: quoted ? text : text.toUpperCase(), quoted };
}

/** The name that the warehouse stores. */
export function resolvedName(dialect: Dialect, name: Name): string {
  return dialect === 'snowflake' ? name.key : name.text;
}

export function identifier(dialect: Dialect, syntax: unknown): Name {
  const { value, quote_style: quote } = node(syntax);
  if (typeof value !== 'string' || quote === "'") throw unsupported('a string as a name', syntax);
  return nameFrom(dialect, value, Boolean(quote));
}

/** Reads a name that a user gave outside SQL. In Snowflake, one that SQL could only quote is exact. */
export function givenName(dialect: Dialect, text: string): Name {
  const quoted = /^(["`])(.*)\1$/s.exec(text)?.[2];
  if (quoted !== undefined) return nameFrom(dialect, quoted.replaceAll('""', '"'), true);
  return nameFrom(dialect, text, !/^[A-Za-z_][\w$]*$/.test(text));
}

export function givenPath(dialect: Dialect, text: string): Name[] {
  const parts = dialect === 'bigquery' ? text.match(/[^.:`]+/g) : text.match(/"(?:[^"]|"")*"|[^.]+/g);
  return (parts ?? []).map((part) => givenName(dialect, part));
}

/** The text of `'name'` in `IDENTIFIER('name')` or `TABLE('name')`. */
export function stringIn(expression: unknown): string | undefined {
  const text = node(node(node(expression).Value).value).SingleQuotedString;
  return typeof text === 'string' ? text : undefined;
}

export function objectName(dialect: Dialect, syntax: unknown): Name[] {
  return list(syntax).flatMap((part) => {
    const [tag, content] = variant(part);
    if (tag === 'Identifier') {
      const name = identifier(dialect, content);
      // Snowflake's `db..table` stands for the PUBLIC schema.
      return name.text === '' ? nameFrom(dialect, 'PUBLIC') : name;
    }
    const text = stringIn(node(node(list(node(content).args)[0]).Unnamed).Expr);
    if (text === undefined) throw unsupported('a computed name', part);
    return givenPath(dialect, text);
  });
}

export function dotted(path: readonly Name[]): string {
  return path.map((name) => name.text).join('.');
}

/** Whether a FROM item such as `o.items` can be a path from an alias. `` `o.items` `` names a table. */
export function mayBeArrayPath(dialect: Dialect, [first, second]: readonly Name[]): boolean {
  return dialect === 'bigquery' && second !== undefined && !(first?.quoted && second.quoted);
}
