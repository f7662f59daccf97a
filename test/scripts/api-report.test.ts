import { reportProblems, reportText } from '../../scripts/api/report';

const COMMITTED = reportText(['b', 'a']);
const CHECKING = { additions: false, removals: false };
const WRITING = { additions: true, removals: false };

it('accepts the same entries in any order', () => {
  expect(reportProblems('report', COMMITTED, ['a', 'b'], CHECKING)).toEqual([]);
});

it('refuses to lose an entry, when writing too, unless removals are allowed', () => {
  for (const allowed of [CHECKING, WRITING]) {
    expect(reportProblems('report', COMMITTED, ['a'], allowed)).toEqual([
      expect.stringMatching(/lose.*\n {2}b\n/),
    ]);
  }
  expect(reportProblems('report', COMMITTED, ['a'], { ...WRITING, removals: true })).toEqual([]);
});

it('says how to add a new entry', () => {
  expect(reportProblems('report', COMMITTED, ['a', 'b', 'c'], CHECKING)).toEqual([
    expect.stringMatching(/\n {2}c\nRun `npm run api`/),
  ]);
  expect(reportProblems('report', COMMITTED, ['a', 'b', 'c'], WRITING)).toEqual([]);
});
