import { Cursor } from './cursor';
import { type Token, tokenize, unsupported } from './syntax';

export type Step =
  | { readonly kind: 'statement'; readonly tokens: readonly Token[] }
  | { readonly kind: 'block'; readonly body: readonly Step[]; readonly onError?: readonly Step[] }
  | { readonly kind: 'if'; readonly branches: readonly Branch[] };

interface Branch {
  /** Absent for ELSE. */
  readonly condition?: readonly Token[];
  readonly body: readonly Step[];
}

export function parseScript(sql: string): Step[] {
  const cursor = new Cursor(tokenize(sql));
  const script = steps(cursor);
  cursor.expectEnd();
  if (script.length === 0) throw cursor.unexpected();
  return script;
}

function steps(cursor: Cursor): Step[] {
  const found: Step[] = [];
  while (!cursor.done && !['END', 'ELSE', 'ELSEIF', 'EXCEPTION'].some((word) => cursor.sees(word))) {
    if (cursor.accept(';')) continue;
    if (cursor.sees('BEGIN TRANSACTION') || cursor.sees('BEGIN ;')) throw unsupported('transactions');
    if (['LOOP', 'WHILE', 'REPEAT', 'FOR'].some((word) => cursor.sees(word))) throw unsupported('loops');
    if (cursor.accept('BEGIN')) found.push(block(cursor));
    else if (cursor.accept('IF')) found.push(conditional(cursor));
    else found.push({ kind: 'statement', tokens: cursor.until(';') });
  }
  return found;
}

function block(cursor: Cursor): Step {
  const body = steps(cursor);
  const onError = cursor.accept('EXCEPTION WHEN ERROR THEN') ? steps(cursor) : undefined;
  cursor.expect('END');
  return { kind: 'block', body, onError };
}

function conditional(cursor: Cursor): Step {
  const branches: Branch[] = [];
  do {
    const condition = cursor.until('THEN');
    cursor.expect('THEN');
    branches.push({ condition, body: steps(cursor) });
  } while (cursor.accept('ELSEIF'));
  if (cursor.accept('ELSE')) branches.push({ body: steps(cursor) });
  cursor.expect('END IF');
  return { kind: 'if', branches };
}
