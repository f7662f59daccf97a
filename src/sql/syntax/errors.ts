/** SQL that the parser refused. The message can quote the SQL, so it must not reach a log. */
export class SqlSyntaxError extends Error {
  constructor(
    message: string,
    readonly position?: { readonly line: number; readonly column: number },
  ) {
    super(message);
  }
}

/** SQL that may be valid, but is too long or too deep to parse. The message quotes none of it. */
export class SqlLimitError extends SqlSyntaxError {
  constructor(
    readonly limit: 'length' | 'nesting',
    message: string,
  ) {
    super(message);
  }
}
