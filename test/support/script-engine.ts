import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';

const MACROS = `
  CREATE MACRO to_json_string(x) AS coalesce(to_json(x)::VARCHAR, 'null');
  CREATE MACRO as_literal(x) AS x::VARCHAR;
  CREATE MACRO st_asbinary(x) AS x;`;

const QUOTED = /'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`/g;
const STEP = new RegExp(
  `\\s*(BEGIN|EXCEPTION WHEN ERROR THEN|IF [^;]*? THEN\\n|(?:${QUOTED.source}|[^;'\`])+;)`,
  'gy',
);

/** Respells GoogleSQL for DuckDB. It changes no logic. */
function respell(sql: string) {
  return sql
    .replace(QUOTED, (quoted) => {
      const text = quoted.slice(1, -1).replace(/\\(.)/g, '$1');
      return quoted[0] === '`' ? `"${text.replaceAll('"', '""')}"` : `'${text.replaceAll("'", "''")}'`;
    })
    .replace(/SELECT AS STRUCT (.+?) LIMIT 0/g, 'SELECT one_row FROM (SELECT $1 LIMIT 0) AS one_row')
    .replace(/NUMERIC ('[\d.]+')/g, '$1::DECIMAL(18, 9)')
    .replaceAll("FORMAT('%T', ", 'as_literal(')
    .replaceAll('(STRUCT(', '(ROW(');
}

/** Runs GoogleSQL scripts on DuckDB, playing the control flow that DuckDB lacks. Project `acme` has dataset `mart`. */
export class ScriptEngine {
  static async start() {
    const instance = await DuckDBInstance.create(':memory:', { threads: '2' });
    const connection = await instance.connect();
    await connection.run(`${MACROS} ATTACH ':memory:' AS acme; CREATE SCHEMA acme.mart;`);
    return new ScriptEngine(instance, connection);
  }

  private constructor(
    private readonly instance: DuckDBInstance,
    private readonly connection: DuckDBConnection,
  ) {}

  /** DuckDB's own SQL. */
  async sql(text: string) {
    return (await this.connection.runAndReadAll(text)).getRowsJson();
  }

  /** The number of rows that the script wrote. `afterMerge` stands for whatever commits between its statements. */
  async run(script: string, afterMerge?: () => Promise<unknown>) {
    const steps = [...script.matchAll(STEP)].map((match) => match[1].trim().replace(/\s*;$/, ''));
    let written = 0;
    let caught: unknown;
    const value = async (expression: string) => (await this.sql(`SELECT ${respell(expression)}`))[0][0];

    const statement = async (text: string) => {
      const [, condition, description] = /^ASSERT ([^]*?)(?:\n\s*AS ('.*'))?$/.exec(text) ?? [];
      if (condition) {
        if ((await value(condition)) !== true)
          throw new Error(String(await value(description ?? "'Assertion failed'")));
      } else if (text === 'RAISE') {
        throw caught;
      } else if (text.startsWith('RAISE')) {
        throw new Error(String(await value(text.replace('RAISE USING MESSAGE =', ''))));
      } else {
        const result = await this.connection.run(respell(text));
        if (!text.startsWith('MERGE')) return;
        written += result.rowsChanged;
        await afterMerge?.();
        afterMerge = undefined;
      }
    };

    /** Reads steps up to the end of the current block. */
    const block = (): (() => Promise<void>) => {
      const body: (() => Promise<void>)[] = [];
      for (let step = steps.shift(); step && !/^(END|EXCEPTION)/.test(step); step = steps.shift()) {
        const text = step;
        if (text === 'BEGIN') {
          const [attempt, handler] = [block(), block()];
          body.push(() => attempt().catch((error) => ((caught = error), handler())));
        } else if (text.startsWith('IF ')) {
          const then = block();
          body.push(async () => ((await value(text.slice(3, -4))) ? then() : undefined));
        } else {
          body.push(() => statement(text));
        }
      }
      return async () => {
        for (const action of body) await action();
      };
    };

    await block()();
    return written;
  }

  stop() {
    this.connection.closeSync();
    this.instance.closeSync();
  }
}
