import { UnreadableSql } from '../finding';
import type { Position } from '../types';

/** A struct of sqlparser-rs's syntax tree. Its enums arrive as a bare tag, or as `{ Tag: content }`. */
export type Node = Readonly<Record<string, unknown>>;

export function isNode(value: unknown): value is Node {
  return typeof value === 'object' && value !== null;
}

export function node(value: unknown): Node {
  return isNode(value) ? value : {};
}

export function list(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The tag and the content of an enum value. */
export function variant(value: unknown): [tag: string, content: unknown] {
  if (typeof value === 'string') return [value, undefined];
  return Object.entries(node(value))[0] ?? ['None', undefined];
}

export function isAbsent(value: unknown): boolean {
  return !value || value === 'None' || (Array.isArray(value) && value.length === 0);
}

/** Where a piece of syntax starts, as far as the parser recorded it. */
export function positionOf(syntax: unknown): Position | undefined {
  const pending = [syntax];
  while (pending.length > 0) {
    const next = pending.pop();
    if (!isNode(next)) continue;
    const { line, column } = node(node(next.span).start);
    if (typeof line === 'number' && typeof column === 'number' && line > 0) return { line, column };
    for (const child of Object.values(next).reverse()) pending.push(child);
  }
  return undefined;
}

/** Stands for syntax of which only the position is at hand. */
export function at(position: Position | undefined): Node {
  return { span: { start: position } };
}

/** Text that is equal for equal syntax, wherever it stands. */
export function textOf(syntax: unknown): string {
  return JSON.stringify(syntax, (key, value: unknown) => (key === 'span' ? undefined : value));
}

export function unsupported(construct: string, syntax: unknown): UnreadableSql {
  const words = construct.replace(/([a-z])([A-Z])|_/g, '$1 $2').toUpperCase();
  return new UnreadableSql('unsupported', words, `The analyser does not know ${words}`, positionOf(syntax));
}

/** Returns the struct, unless it uses a clause that the caller does not handle. */
export function understood(value: unknown, handled: readonly string[]): Node {
  const struct = node(value);
  for (const [key, content] of Object.entries(struct)) {
    if (isAbsent(content) || handled.includes(key) || key.endsWith('_token')) continue;
    throw unsupported(key, [content, struct]);
  }
  return struct;
}
