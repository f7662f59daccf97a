import type { Block } from './cloud';

export function isBlock(value: unknown): value is Block {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Every nested block of that name. */
export function blocks(parent: Block | undefined, name: string): Block[] {
  return [parent?.[name]].flat().filter(isBlock);
}

/** The single block, or map, at the end of a path. */
export function block(parent: Block | undefined, ...path: string[]): Block | undefined {
  return path.reduce((current, name) => blocks(current, name)[0], parent);
}

/** An attribute as text; empty if it is unset, as in Terraform's state. */
export function text(parent: Block | undefined, name: string): string {
  const value = parent?.[name];
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean'
    ? String(value)
    : '';
}

export function texts(parent: Block | undefined, name: string): string[] {
  return [parent?.[name] ?? []].flat().map(String);
}

export function flag(parent: Block | undefined, name: string): boolean {
  return text(parent, name) === 'true';
}

/** A duration such as `600s`, or a number of seconds, in milliseconds. */
export function milliseconds(parent: Block | undefined, name: string): number | undefined {
  const seconds = Number.parseFloat(text(parent, name));
  return Number.isNaN(seconds) ? undefined : seconds * 1000;
}

/** A map of strings, such as labels or headers. */
export function textMap(parent: Block | undefined, name: string): Record<string, string> {
  const map = block(parent, name) ?? {};
  return Object.fromEntries(Object.keys(map).map((key) => [key, text(map, key)]));
}

/** Undefined unless the text is a JSON object. */
export function parseObject(json: string): Block | undefined {
  try {
    const parsed: unknown = JSON.parse(json);
    return isBlock(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}
