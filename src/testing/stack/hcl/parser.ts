export type Expression =
  | { readonly kind: 'literal'; readonly value: unknown }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'template' | 'list'; readonly parts: readonly Expression[] }
  | { readonly kind: 'object'; readonly entries: readonly (readonly [Expression, Expression])[] }
  | { readonly kind: 'index'; readonly target: Expression; readonly key: Expression }
  /** Operators are calls too: `+`, `!`, `?`. */
  | { readonly kind: 'call'; readonly name: string; readonly operands: readonly Expression[] };

const NAME = /[A-Za-z_][\w-]*/y;
const NUMBER = /\d+(\.\d+)?([eE][-+]?\d+)?/y;
const KEYWORDS = new Map<string, unknown>([
  ['true', true],
  ['false', false],
  ['null', null],
]);
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', '"': '"', '\\': '\\' };
/** Loosest first. */
const BINARY_OPERATORS = [/\|\|/y, /&&/y, /[=!]=/y, /[<>]=?/y, /[+-]/y, /[*/%]/y];

const literal = (value: unknown): Expression => ({ kind: 'literal', value });

/** Parses a string of Terraform's JSON syntax, which is a template: text with `${…}` in it. */
export function parseTemplate(source: string): Expression {
  return /[$%]\{/.test(source) ? new Parser(source).template(false) : literal(source);
}

class Parser {
  private position = 0;

  constructor(private readonly source: string) {}

  template(quoted: boolean): Expression {
    const parts: Expression[] = [];
    while (quoted ? !this.match(/"/y) : this.position < this.source.length) {
      if (this.match(/\$\{/y)) {
        parts.push(this.expression());
        this.expect(/\}/y, '"}"');
      } else {
        parts.push(literal(this.text(quoted)));
      }
    }
    const [only] = parts;
    // A lone interpolation keeps its type.
    return only && parts.length === 1 ? only : { kind: 'template', parts };
  }

  private text(quoted: boolean): string {
    const escaped = this.match(/\$\$\{|%%\{/y);
    if (escaped) return escaped.slice(1);
    const escape = quoted ? this.match(/\\(u\w{4}|U\w{8}|.)/y)?.slice(1) : undefined;
    if (escape && escape.length > 1) return String.fromCodePoint(Number.parseInt(escape.slice(1), 16));
    if (escape) return ESCAPES[escape] ?? this.fail('a valid escape');
    return this.match(quoted ? /[^$%"\\\n]+|[$%](?!\{)/y : /[^$%]+|[$%](?!\{)/y) ?? this.fail('text');
  }

  private expression(): Expression {
    const condition = this.binary(0);
    if (!this.take(/\?/y)) return condition;
    const whenTrue = this.expression();
    this.expect(/:/y, '":"');
    return { kind: 'call', name: '?', operands: [condition, whenTrue, this.expression()] };
  }

  private binary(level: number): Expression {
    const operator = BINARY_OPERATORS[level];
    if (!operator) return this.unary();
    let left = this.binary(level + 1);
    for (let name; (name = this.take(operator));) {
      left = { kind: 'call', name, operands: [left, this.binary(level + 1)] };
    }
    return left;
  }

  private unary(): Expression {
    if (this.take(/!/y)) return { kind: 'call', name: '!', operands: [this.unary()] };
    if (this.take(/-/y)) return { kind: 'call', name: '-', operands: [literal(0), this.unary()] };
    let target = this.primary();
    for (let opener; (opener = this.match(/[.[]/y));) {
      const splat = opener === '[' ? this.match(/\*]\.\w+/y) : undefined;
      if (splat) return { kind: 'call', name: '[*]', operands: [target, literal(splat.slice('*].'.length))] };
      const key = opener === '.' ? literal(this.expect(/[\w-]+/y, 'an attribute')) : this.expression();
      if (opener === '[') this.expect(/]/y, '"]"');
      target = { kind: 'index', target, key };
    }
    return target;
  }

  private primary(): Expression {
    const number = this.take(NUMBER);
    if (number) return literal(Number(number));
    if (this.take(/"/y)) return this.template(true);
    if (this.take(/\[/y)) return { kind: 'list', parts: this.sequence(/]/y, () => this.expression()) };
    if (this.take(/\{/y)) return { kind: 'object', entries: this.sequence(/\}/y, () => this.entry()) };
    if (this.take(/\(/y)) {
      const inner = this.expression();
      this.expect(/\)/y, '")"');
      return inner;
    }
    const name = this.expect(NAME, 'an expression');
    if (this.match(/\(/y))
      return { kind: 'call', name, operands: this.sequence(/\)/y, () => this.expression()) };
    return KEYWORDS.has(name) ? literal(KEYWORDS.get(name)) : { kind: 'name', name };
  }

  private entry(): [Expression, Expression] {
    const key = this.unary();
    this.expect(/[=:]/y, '"="');
    return [key.kind === 'name' ? literal(key.name) : key, this.expression()];
  }

  private sequence<T>(closer: RegExp, item: () => T): T[] {
    const items: T[] = [];
    while (!this.take(closer)) {
      items.push(item());
      this.take(/,/y);
    }
    return items;
  }

  private match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.position;
    const token = pattern.exec(this.source)?.[0];
    this.position += token?.length ?? 0;
    return token;
  }

  private take(pattern: RegExp): string | undefined {
    this.match(/\s+/y);
    return this.match(pattern);
  }

  private expect(pattern: RegExp, what: string): string {
    return this.take(pattern) ?? this.fail(what);
  }

  private fail(what: string): never {
    const near = this.source.slice(Math.max(0, this.position - 30), this.position + 30);
    throw new Error(`expected ${what} near ${JSON.stringify(near)}`);
  }
}
