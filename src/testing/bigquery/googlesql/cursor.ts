import type { GoogleError } from '../../core/google-error';
import { invalidQuery, is, type Token } from './syntax';

const RESERVED = new Set(
  `ALL AND ANY ARRAY AS ASC AT BETWEEN BY CASE CAST COLLATE CREATE CROSS CUBE CURRENT DEFAULT DESC DISTINCT ELSE END
  ESCAPE EXCEPT EXISTS EXTRACT FALSE FETCH FOLLOWING FOR FROM FULL GROUP GROUPING HAVING IF IGNORE IN INNER INTERSECT
  INTERVAL INTO IS JOIN LATERAL LEFT LIKE LIMIT MERGE NATURAL NOT NULL NULLS ON OR ORDER OUTER OVER PARTITION
  PRECEDING QUALIFY RANGE RECURSIVE RESPECT RIGHT ROLLUP ROWS SELECT SET SOME STRUCT TABLESAMPLE THEN TO TRUE
  UNBOUNDED UNION UNNEST USING WHEN WHERE WINDOW WITH`.split(/\s+/),
);

export function isName(token: Token | undefined): boolean {
  return token?.kind === 'quoted' || (token?.kind === 'word' && !RESERVED.has(token.text.toUpperCase()));
}

/** Whether an expression can end with this token. */
export function endsOperand(token: Token | undefined): boolean {
  if (!token || token.kind === 'symbol' || token.kind === '<') return false;
  return token.kind !== 'word' || isName(token) || is(token, 'END', 'NULL', 'TRUE', 'FALSE');
}

/** Reads the tokens of one level of brackets from left to right. */
export class Cursor {
  private at = 0;

  constructor(private readonly tokens: readonly Token[]) {}

  get done(): boolean {
    return this.at >= this.tokens.length;
  }

  peek(offset = 0): Token | undefined {
    return this.tokens[this.at + offset];
  }

  next(): Token {
    const token = this.peek();
    if (!token) throw this.unexpected();
    this.at++;
    return token;
  }

  /** Whether a phrase, such as `IF NOT EXISTS`, comes next. */
  sees(phrase: string): boolean {
    return phrase.split(' ').every((word, offset) => is(this.peek(offset), word));
  }

  accept(phrase: string): boolean {
    const seen = this.sees(phrase);
    if (seen) this.at += phrase.split(' ').length;
    return seen;
  }

  expect(phrase: string): void {
    if (!this.accept(phrase)) throw this.unexpected(phrase);
  }

  expectEnd(): void {
    if (!this.done) throw this.unexpected('the end');
  }

  /** What the next brackets hold, if they are of this kind. */
  acceptGroup(kind: '(' | '[' | '<' = '('): Token[] | undefined {
    return this.peek()?.kind === kind ? this.next().children : undefined;
  }

  group(kind: '(' | '[' | '<' = '('): Token[] {
    const children = this.acceptGroup(kind);
    if (!children) throw this.unexpected(kind);
    return children;
  }

  name(): string {
    if (!isName(this.peek())) throw this.unexpected('a name');
    return this.next().text;
  }

  alias(): string | undefined {
    return this.accept('AS') || isName(this.peek()) ? this.name() : undefined;
  }

  /** The parts of a path, however it is quoted. Unquoted parts may hold hyphens. */
  path(): string[] {
    let path = this.name();
    for (;;) {
      const token = this.peek();
      const glued =
        token?.start === this.peek(-1)?.end && (is(token, '-') || /^(word|number)$/.test(token?.kind ?? ''));
      if (this.accept('.')) path += `.${this.next().text}`;
      else if (glued) path += this.next().text;
      else return path.split('.');
    }
  }

  /** Takes tokens until `stops` holds outside any CASE expression. */
  takeUntil(stops: () => boolean): Token[] {
    const from = this.at;
    for (let cases = 0; !this.done; this.at++) {
      if (is(this.peek(-1), '.')) continue;
      if (cases === 0 && stops()) break;
      cases += Number(this.sees('CASE')) - Number(cases > 0 && this.sees('END'));
    }
    return this.tokens.slice(from, this.at);
  }

  /** Takes tokens until one of the phrases. */
  until(...phrases: string[]): Token[] {
    return this.takeUntil(() => phrases.some((phrase) => this.sees(phrase)) && !this.seesDistinctFrom());
  }

  rest(): Token[] {
    return this.takeUntil(() => false);
  }

  unexpected(expected?: string): GoogleError {
    const found = this.done ? 'end of input' : `"${this.peek()?.text}"`;
    return invalidQuery(`Syntax error: ${expected ? `expected ${expected} but got` : 'unexpected'} ${found}`);
  }

  private seesDistinctFrom(): boolean {
    return this.sees('FROM') && is(this.peek(-1), 'DISTINCT');
  }
}
