import { type Command, Option } from 'commander';
import * as v from 'valibot';
import { messageOf } from '../clients/api-error';
import { analyzeQuery, type Dialect, type QueryAnalysis, type QueryInput } from '../sql';
import { readTextFile } from '../text-file';
import { EXIT, exitWith } from './exit';
import { examples, printable, printJsonLine } from './output';

const MAX_SQL_MEBIBYTES = 1;
const MAX_TABLES_MEBIBYTES = 16;

const names = v.array(v.string());
const Tables = v.record(
  v.string(),
  v.strictObject({
    columns: names,
    primaryKey: v.nullish(names),
    rely: v.optional(v.boolean()),
    uniqueKeys: v.optional(v.array(v.object({ columns: names, documented: v.boolean() }))),
  }),
);

interface Options {
  readonly dialect: Dialect;
  readonly tables?: string;
  readonly json?: boolean;
}

export function register(program: Command): void {
  program
    .command('keys')
    .description("show a query's unique keys, and whether Snowflake can refresh it incrementally")
    .argument('<file>', 'a file with one SELECT statement')
    .addOption(
      new Option('--dialect <name>', 'the SQL dialect')
        .choices(['snowflake', 'bigquery'])
        .default('snowflake'),
    )
    .option(
      '--tables <file>',
      'JSON such as {"rides": {"columns": ["id"], "primaryKey": ["id"], "rely": true}}',
    )
    .option('--json', 'print the whole analysis as one line of JSON')
    .addHelpText(
      'after',
      examples('keys daily.sql', 'keys daily.sql --dialect bigquery --tables tables.json --json'),
    )
    .action((file: string, { dialect, tables, json }: Options) => {
      const sql = readNamedFile(file, MAX_SQL_MEBIBYTES);
      const analysis = analyzeQuery({ dialect, sql, tables: tables === undefined ? {} : readTables(tables) });
      if (json) printJsonLine(analysis);
      if (analysis.unreadable) throw new Error(`${file}: ${analysis.unreadable.message}`);
      if (!json)
        process.stdout.write(
          describe(analysis, dialect)
            .map((line) => `${printable(line)}\n`)
            .join(''),
        );
      if (analysis.keys.length === 0) exitWith(EXIT.finding);
    });
}

function readNamedFile(file: string, maxMebibytes: number): string {
  try {
    return readTextFile(file, maxMebibytes);
  } catch (error) {
    throw new Error(`${file}: ${messageOf(error)}`, { cause: error });
  }
}

function readTables(file: string): QueryInput['tables'] {
  const text = readNamedFile(file, MAX_TABLES_MEBIBYTES);
  try {
    return v.parse(Tables, JSON.parse(text));
  } catch (error) {
    const path = v.isValiError(error) ? v.getDotPath(error.issues[0]) : null;
    throw new Error(`${file}: ${path ? `${path}: ` : ''}${messageOf(error)}`, { cause: error });
  }
}

function describe({ keys, noKey, refresh }: QueryAnalysis, dialect: Dialect): string[] {
  const lines = keys.map(({ columns, documented, reason }) => {
    const key = columns.length > 0 ? `(${columns.join(', ')})` : 'at most one row';
    const status = documented ? ' [documented]' : ' [not documented by Snowflake]';
    return `Key: ${key}, from ${reason}${dialect === 'snowflake' ? status : ''}`;
  });
  if (noKey) lines.push(`No key: ${noKey.message}`);
  if (!refresh) return lines;
  return [
    ...lines,
    `Refresh: ${refresh.mode}`,
    ...refresh.blockers.map(({ message }) => `  ${message}`),
    ...refresh.warnings.map(({ message }) => `Warning: ${message}`),
  ];
}
