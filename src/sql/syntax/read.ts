import { UnreadableSql } from '../finding';
import { parseSql, SqlSyntaxError } from '../parser';
import type { Dialect } from '../types';
import { bridgeParserGaps } from './gaps';
import { checkChains, checkLength } from './limits';

const QUOTED_OR_COMMENT: Readonly<Record<Dialect, RegExp>> = {
  snowflake: /(?:--|\/\/).*|\/\*[^]*?(?:\*\/|$)|\$\$[^]*?(?:\$\$|$)|'(?:[^'\\]+|\\[^]?)*'?|"[^"]*"?/g,
  bigquery: /(?:--|#).*|\/\*[^]*?(?:\*\/|$)|('''|"""|['"`])(?:\\[^]?|[^\\])*?(?:\1|$)/g,
};

/** The SQL with comments turned into spaces and quoted text into underscores, so that offsets stay. */
function codeOf(dialect: Dialect, sql: string): string {
  return sql.replace(QUOTED_OR_COMMENT[dialect], (text) =>
    (/^['"`$]/.test(text) ? '_' : ' ').repeat(text.length),
  );
}

/** Parses exactly one statement. */
export function readStatement(dialect: Dialect, text: string): unknown {
  checkLength(text);
  const sql = text.replace(/^\uFEFF/, '');
  const code = codeOf(dialect, sql);
  checkChains(code);
  const statements = parse(dialect, bridgeParserGaps(dialect, sql, code));
  if (statements.length === 1) return statements[0];
  throw new UnreadableSql('unsupported', 'statement', `Expected one statement, found ${statements.length}`);
}

function parse(dialect: Dialect, sql: string): unknown[] {
  try {
    return parseSql(dialect, sql);
  } catch (error) {
    if (!(error instanceof SqlSyntaxError)) throw error;
    if (/recursion limit|nested too deeply/.test(error.message)) {
      throw new UnreadableSql('limit', 'nesting', 'The SQL is nested too deeply');
    }
    const detail = error.message.replace(/^sql parser error: | at Line: \d+, Column: \d+/g, '');
    const lines = sql.trimEnd().split('\n');
    const end = { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
    throw new UnreadableSql('syntax', 'syntax', `The SQL does not parse: ${detail}`, error.position ?? end);
  }
}
