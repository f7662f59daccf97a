import type { ParserDialect } from './code';

interface Rewrite {
  readonly pattern: RegExp;
  readonly replace: (text: string) => string;
}

const blank = (text: string): string => text.replace(/./g, ' ');

const ARGUMENTS = String.raw`\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)`;
const MOMENT = String.raw`(?:TIMESTAMP\s+(?=_))?[@\w]+(?:\s*${ARGUMENTS})?(?:\s*-\s*INTERVAL\s+\w+\s+\w+)?`;
/** Matches only where the expression is sure to have ended. */
const TIME_TRAVEL = new RegExp(
  String.raw`\bFOR\s+SYSTEM[_ ]TIME\s+AS\s+OF\s+${MOMENT}(?!\w|\s*[-+(._])`,
  'gi',
);

/** Valid SQL that the parser refuses or misreads, and an equivalent that it reads. Lines never move. */
const REWRITES: Partial<Record<ParserDialect, readonly Rewrite[]>> = {
  snowflake: [
    // A hint on join order.
    { pattern: /\bDIRECTED(?=\s+JOIN\b)/gi, replace: blank },
    // The end that NTH_VALUE counts from.
    {
      pattern: /\bFROM\s+(?:FIRST|LAST)(?=\s+(?:(?:IGNORE|RESPECT)\s+NULLS\s+)?OVER\s*\()/gi,
      replace: blank,
    },
    // A whole row as an object.
    { pattern: /\{ *(?:\w+\.)?\* *\}/g, replace: (text) => `OBJECT_CONSTRUCT(${text.slice(1, -1)})` },
  ],
  bigquery: [
    // Time travel, which the parser refuses after an alias. It changes neither keys nor columns.
    { pattern: TIME_TRAVEL, replace: blank },
    // Bit shifts. No valid query concatenates integers, so these equal no other expression.
    { pattern: /<</g, replace: () => '||' },
    { pattern: />>(?=\s*\d)/g, replace: () => '||~' },
    // The type of an array literal, which the parser takes for two comparisons.
    { pattern: /\bARRAY\s*<[\w\s,<>()]{1,2000}>(?=\s*\[)/gi, replace: blank },
    // An unquoted project with a part such as `-4f2a`.
    {
      pattern: /(?<![\w.-])[a-z][a-z\d-]{0,30}-\d+[a-z][a-z\d-]{0,30}(?=\.[a-z_])/gi,
      replace: (project) => `\`${project}\``,
    },
    // An implicit UNNEST with an offset.
    {
      pattern: /(?<![\w.])\w+(?:\.\w+)+(?=\s+(?:(?:AS\s+)?\w+\s+)?WITH\s+OFFSET\b)/gi,
      replace: (path) => `UNNEST(${path})`,
    },
  ],
};

/** `code` is `sql` with its strings and comments masked, so that no rewrite touches them. */
export function bridgeParserGaps(dialect: ParserDialect, sql: string, code: string): string {
  const edits = (REWRITES[dialect] ?? [])
    .flatMap(({ pattern, replace }) =>
      [...code.matchAll(pattern)].map(({ index, 0: text }) => ({ index, end: index + text.length, replace })),
    )
    .sort((a, b) => a.index - b.index);
  let result = '';
  let copied = 0;
  for (const { index, end, replace } of edits) {
    if (index < copied) continue;
    result += sql.slice(copied, index) + replace(sql.slice(index, end));
    copied = end;
  }
  return result + sql.slice(copied);
}
