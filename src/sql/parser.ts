export type ParserDialect = 'snowflake' | 'bigquery' | 'postgresql' | 'mysql';

/** SQL that the parser refused. The message can quote the SQL, so it must not reach a log. */
export class SqlSyntaxError extends Error {
  constructor(
    message: string,
    readonly position?: { readonly line: number; readonly column: number },
  ) {
    super(message);
  }
}

interface WasmParser {
  parseToJson(dialect: ParserDialect, sql: string): string;
}

/** Parses statements into sqlparser-rs's syntax tree. The first call loads the parser. */
export function parseSql(dialect: ParserDialect, sql: string): unknown[] {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded on first use, synchronously
  const parser = require('#sqlparser') as WasmParser;
  try {
    return JSON.parse(parser.parseToJson(dialect, sql)) as unknown[];
  } catch (thrown) {
    const message = thrown instanceof RangeError ? 'the SQL is nested too deeply' : String(thrown);
    const at = /at Line: (\d+), Column: (\d+)/.exec(message);
    throw new SqlSyntaxError(message, at ? { line: Number(at[1]), column: Number(at[2]) } : undefined);
  }
}
