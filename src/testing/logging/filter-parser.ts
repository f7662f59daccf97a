export type Operator = '=' | '!=' | '<' | '<=' | '>' | '>=' | ':' | '=~' | '!~';

export interface Comparison {
  readonly kind: 'comparison';
  readonly path: readonly string[];
  readonly operator: Operator;
  readonly value: string;
  /** Tells `:*` and `NULL_VALUE` from the same letters in quotes. */
  readonly quoted: boolean;
}

export type Filter =
  | Comparison
  | { readonly kind: 'and' | 'or'; readonly operands: readonly Filter[] }
  | { readonly kind: 'not'; readonly operand: Filter }
  | { readonly kind: 'log-id' | 'text'; readonly value: string };

const MAX_LENGTH = 20_000;
const SPACE = /(?:\s|--.*)*/y;
const STRING = /"(?:[^"\\]|\\[^])*"/y;
const NAME = /[\p{L}\p{N}_@][\p{L}\p{N}_@-]*/uy;
const BARE_VALUE = /[^\s()"=<>:]+/y;
const OPERATOR = /=~|!~|!=|<=|>=|[=<>:]/y;
const KEYWORD = { AND: /AND(?=[\s("]|$)/y, OR: /OR(?=[\s("]|$)/y, NOT: /NOT(?=[\s("]|$)|-(?!\d)/y };

/** Parses Cloud Logging's query language, in which OR binds tighter than AND and a space means AND. */
export function parseFilter(source: string): Filter {
  if (source.length > MAX_LENGTH) throw new Error(`A filter may have at most ${MAX_LENGTH} characters`);
  return new FilterParser(source).whole();
}

class FilterParser {
  private position = 0;

  constructor(private readonly source: string) {}

  whole(): Filter {
    if (this.atEnd()) return { kind: 'and', operands: [] };
    const filter = this.conjunction(() => this.restriction());
    return this.atEnd() ? filter : this.fail('the end');
  }

  /** The same logic joins restrictions and, as in `field = (a OR b)`, values; `leaf` reads one of them. */
  private conjunction(leaf: () => Filter): Filter {
    const operands = [this.disjunction(leaf)];
    while (!this.atEnd() && this.source[this.position] !== ')') {
      this.take(KEYWORD.AND);
      operands.push(this.disjunction(leaf));
    }
    return { kind: 'and', operands };
  }

  private disjunction(leaf: () => Filter): Filter {
    const operands = [this.term(leaf)];
    while (this.take(KEYWORD.OR)) operands.push(this.term(leaf));
    return { kind: 'or', operands };
  }

  private term(leaf: () => Filter): Filter {
    if (this.take(KEYWORD.NOT)) return { kind: 'not', operand: this.term(leaf) };
    if (this.take(KEYWORD.AND) ?? this.take(KEYWORD.OR)) this.fail('an operand');
    if (!this.take(/\(/y)) return leaf();
    const inner = this.conjunction(leaf);
    return this.take(/\)/y) ? inner : this.fail('")"');
  }

  private restriction(): Filter {
    if (this.take(/log_id\(/iy)) {
      const { value } = this.value();
      return this.take(/\)/y) ? { kind: 'log-id', value } : this.fail('")"');
    }
    const path: string[] = [];
    do path.push(this.string() ?? this.take(NAME) ?? this.fail('a field'));
    while (this.take(/\./y));
    if (this.source[this.position] === '(') {
      throw new Error(`The sandbox does not know the filter function ${path.join('.')}`);
    }
    const operator = this.take(OPERATOR) as Operator | undefined;
    if (!operator) return { kind: 'text', value: path.join('.') };
    return this.term(() => ({ kind: 'comparison', path, operator, ...this.value() }));
  }

  private value(): Pick<Comparison, 'value' | 'quoted'> {
    const quoted = this.string();
    return { value: quoted ?? this.take(BARE_VALUE) ?? this.fail('a value'), quoted: quoted !== undefined };
  }

  /** Other backslashes stay, for regular expressions. */
  private string(): string | undefined {
    return this.take(STRING)
      ?.slice(1, -1)
      .replace(/\\(["\\])/g, '$1');
  }

  private take(pattern: RegExp): string | undefined {
    const start = this.afterSpace();
    pattern.lastIndex = start;
    const token = pattern.exec(this.source)?.[0];
    if (token !== undefined) this.position = start + token.length;
    return token;
  }

  private afterSpace(): number {
    SPACE.lastIndex = this.position;
    SPACE.test(this.source);
    return SPACE.lastIndex;
  }

  private atEnd(): boolean {
    this.position = this.afterSpace();
    return this.position === this.source.length;
  }

  private fail(expected: string): never {
    const rest = this.source.slice(this.position, this.position + 30);
    throw new Error(`Unparseable filter: expected ${expected} at character ${this.position + 1}: ${rest}`);
  }
}
