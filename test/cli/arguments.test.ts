import { pastTime } from '../../src/cli/commands/common';
import { tableArgument } from '../../src/cli/input';

it('reads ages, dates and timestamps', () => {
  expect(Date.now() - pastTime('90m')).toBeCloseTo(90 * 60_000, -4);
  expect(pastTime('2020-03-02')).toBe(Date.UTC(2020, 2, 2));
  expect(pastTime('2020-03-02T09:00+09:00')).toBe(Date.UTC(2020, 2, 2));
});

it.each(['', '2', 'yesterday', '2020-02-30', '2020-13-01', '2020-03-02T09:00', '2999-01-01'])(
  'refuses the time %j',
  (text) => {
    expect(() => pastTime(text)).toThrow(/Give an age|future/);
  },
);

it.each(['mart.people', 'acme-dw.mart.people', 'acme-dw:mart.people', '`acme-dw.mart.people`'])(
  'reads the table %s',
  (text) => {
    expect(tableArgument(text, 'acme-dw')).toEqual({ project: 'acme-dw', dataset: 'mart', table: 'people' });
  },
);

it.each(['people', 'a/b.mart.people'])('refuses the table %s', (text) => {
  expect(() => tableArgument(text, 'acme-dw')).toThrow('is not a table');
});
