export type ParserDialect = 'snowflake' | 'bigquery' | 'postgresql' | 'mysql';

const QUOTED_OR_COMMENT: Readonly<Record<ParserDialect, RegExp>> = {
  snowflake: /(?:--|\/\/).*|\/\*[^]*?(?:\*\/|$)|\$\$[^]*?(?:\$\$|$)|'(?:[^'\\]+|\\[^]?)*'?|"[^"]*"?/g,
  bigquery: /(?:--|#).*|\/\*[^]*?(?:\*\/|$)|('''|"""|['"`])(?:\\[^]?|[^\\])*?(?:\1|$)/g,
  postgresql: /--.*|\/\*[^]*?(?:\*\/|$)|\$\$[^]*?(?:\$\$|$)|'[^']*'?|"[^"]*"?/g,
  mysql: /(?:--\s|#).*|\/\*[^]*?(?:\*\/|$)|(['"`])(?:\\[^]?|[^\\])*?(?:\1|$)/g,
};

/** The SQL with comments turned into spaces and quoted text into underscores, so that offsets stay. */
export function codeOf(dialect: ParserDialect, sql: string): string {
  return sql.replace(QUOTED_OR_COMMENT[dialect], (text) =>
    (/^['"`$]/.test(text) ? '_' : ' ').repeat(text.length),
  );
}
