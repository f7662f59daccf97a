import { GoogleError } from '../../core/google-error';
import { Cursor } from '../googlesql/cursor';
import { duckType, quoteName, quoteText } from '../googlesql/duckdb-text';
import { expression } from '../googlesql/expression';
import type { Step } from '../googlesql/script';
import { invalidQuery, is, sourceOf, split, type Token } from '../googlesql/syntax';
import { parseType } from '../googlesql/types';
import { execute } from './execute';
import type { Job } from './job';
import type { Session } from './session';
import { Statement } from './statement';

/** Runs work as a child job of the script, and throws if it fails. */
export type RunChild = (sql: string, work: (child: Job) => Promise<void>) => Promise<Job>;

/** Whether the steps need a parent job with children. */
export function isScript([first, ...others]: readonly Step[]): boolean {
  return others.length > 0 || first?.kind !== 'statement' || is(first.tokens[0], 'DECLARE', 'SET', 'RAISE');
}

/** The procedural language: variables, conditions and exception handlers. */
export class Script {
  constructor(
    private readonly session: Session,
    private readonly sql: string,
    private readonly runChild: RunChild,
  ) {}

  /** `handling` is the error that the enclosing exception handler caught. */
  async run(steps: readonly Step[], handling?: GoogleError): Promise<void> {
    for (const step of steps) {
      if (step.kind === 'statement') await this.statement(step.tokens, handling);
      else if (step.kind === 'block') await this.block(step.body, step.onError, handling);
      else await this.run(await this.chosenBranch(step.branches), handling);
    }
  }

  private async chosenBranch(branches: Extract<Step, { kind: 'if' }>['branches']): Promise<readonly Step[]> {
    for (const { condition, body } of branches) {
      if (!condition || (await this.inline().evaluate(condition)) === true) return body;
    }
    return [];
  }

  private async block(
    body: readonly Step[],
    onError: readonly Step[] | undefined,
    handling?: GoogleError,
  ): Promise<void> {
    try {
      await this.run(body, handling);
    } catch (error) {
      // What the sandbox cannot do is no error of the script's, so the script must not hide it.
      if (!onError || !(error instanceof GoogleError) || error.status === 'UNIMPLEMENTED') throw error;
      this.session.systemVariables.set('@error.message', quoteText(error.message));
      await this.run(onError, error);
    }
  }

  private async statement(tokens: readonly Token[], handling?: GoogleError): Promise<void> {
    const cursor = new Cursor(tokens);
    if (cursor.accept('DECLARE')) return this.declare(cursor);
    if (cursor.accept('SET')) {
      const name = cursor.name();
      cursor.expect('=');
      return this.assign(name, cursor.rest());
    }
    if (cursor.accept('RAISE USING MESSAGE ='))
      throw invalidQuery(String(await this.inline().evaluate(cursor.rest())));
    if (cursor.accept('RAISE'))
      throw handling ?? invalidQuery('RAISE needs a message outside an exception handler');
    const work = (child: Job): Promise<void> => execute(new Statement(this.session, child), tokens, this.sql);
    const child = await this.runChild(sourceOf(this.sql, tokens), work);
    this.session.job.result = child.result;
    this.session.job.bytes += child.bytes;
  }

  private async declare(cursor: Cursor): Promise<void> {
    const declared = split(cursor.until('DEFAULT'));
    const typeTokens = declared.at(-1)?.slice(1) ?? [];
    const type = typeTokens.length > 0 ? parseType(typeTokens) : undefined;
    const value = cursor.accept('DEFAULT') ? cursor.rest() : [];
    for (const name of declared.map((tokens) => new Cursor(tokens).name().toLowerCase())) {
      this.session.variables.set(name, { type, sql: `getvariable(${quoteText(name)})` });
      await this.assign(name, value);
    }
  }

  private async assign(name: string, tokens: readonly Token[]): Promise<void> {
    const variable = this.session.variables.get(name.toLowerCase());
    if (!variable) throw invalidQuery(`Undeclared variable: ${name}`);
    const statement = this.inline();
    const value = expression(tokens, statement.scope()) || 'NULL';
    const select = `SELECT ${variable.type ? `CAST(${value} AS ${duckType(variable.type)})` : value}`;
    await statement.prepare(select);
    await statement.machinery.engine.run(`SET VARIABLE ${quoteName(name.toLowerCase())} = (${select})`);
  }

  /** For the script's own expressions, which leave no job behind. */
  private inline(): Statement {
    return new Statement(this.session, { ...this.session.job, referenced: [] });
  }
}
