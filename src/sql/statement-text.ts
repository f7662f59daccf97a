/** Comments, and the text between quotes, as each dialect reads them. */
const LEXEMES = {
  snowflake: {
    comment: /(?:--|\/\/).*|\/\*[^]*?\*\//,
    quoted: /'(?:[^'\\]|\\[^]|'')*'|"(?:[^"]|"")*"|(?<![\w$])\$\$[^]*?\$\$/,
  },
  bigquery: {
    comment: /(?:--|#).*|\/\*[^]*?\*\//,
    quoted: /('''|"""|['"`])(?:\\[^]|[^\\])*?\1/,
  },
} as const;

type Dialect = keyof typeof LEXEMES;

/** Splits SQL without parsing it, so that this also works on syntax that the parser does not know. */
function scan(dialect: Dialect, sql: string): RegExpExecArray[] {
  const { comment, quoted } = LEXEMES[dialect];
  const lexeme = new RegExp(`${quoted.source}|(?<comment>${comment.source})|(?<code>\\S)`, 'g');
  return [...sql.matchAll(lexeme)].filter((match) => match.groups?.comment === undefined);
}

/**
 * The statement without the comments and semicolons around it, ready to be placed inside another.
 * Undefined unless the text holds exactly one.
 */
export function soleStatement(dialect: Dialect, sql: string): string | undefined {
  const lexemes = scan(dialect, sql);
  while (lexemes.at(-1)?.[0] === ';') lexemes.pop();
  const [first, last] = [lexemes[0], lexemes.at(-1)];
  if (!first || !last || lexemes.some(([text]) => text === ';')) return undefined;
  return sql.slice(first.index, last.index + last[0].length);
}

/** The string literals and quoted names, in order: the parts where case and spacing matter. */
export function quotedParts(dialect: Dialect, sql: string): string[] {
  return scan(dialect, sql)
    .filter((match) => match.groups?.code === undefined)
    .map(([text]) => text);
}
