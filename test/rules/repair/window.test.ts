import { Cron } from 'croner';
import fc from 'fast-check';
import { positionIn, tickSchedule } from '../../../src/rules/repair/window';

const seoul = { timeZone: 'Asia/Seoul', start: '23:00', minutes: 240 };
const newYork = { ...seoul, timeZone: 'America/New_York', minutes: 360 };
const at = (window, time) => positionIn(window, Date.parse(time));

describe('the window', () => {
  it.each([
    ['2027-01-10T22:59:59+09:00', '2027-01-09', 0],
    ['2027-01-10T23:00:00+09:00', '2027-01-10', 240],
    ['2027-01-11T00:00:00+09:00', '2027-01-10', 180],
    ['2027-01-11T02:59:59+09:00', '2027-01-10', 1],
    ['2027-01-11T03:00:00+09:00', '2027-01-10', 0],
  ])('puts %s in the night of %s, with %d minutes left', (time, night, minutesLeft) => {
    expect(at(seoul, time)).toEqual({ night, minutesLeft });
  });

  it('ends at the usual time on the night when clocks go forward', () => {
    expect(at(newYork, '2027-03-13T23:00:00-05:00').minutesLeft).toBe(360);
    expect(at(newYork, '2027-03-14T04:59:00-04:00').minutesLeft).toBe(1);
    expect(at(newYork, '2027-03-14T05:00:00-04:00').minutesLeft).toBe(0);
  });

  it('counts the repeated hour as the same night when clocks go back', () => {
    expect(at(newYork, '2027-11-07T01:30:00-04:00')).toEqual(at(newYork, '2027-11-07T01:30:00-05:00'));
    expect(at(newYork, '2027-11-07T04:59:00-05:00')).toEqual({ night: '2027-11-06', minutesLeft: 1 });
  });

  it('opens as the clocks jump when its start does not exist', () => {
    const window = { ...newYork, start: '02:30', minutes: 120 };
    expect(at(window, '2027-03-14T01:59:00-05:00').minutesLeft).toBe(0);
    expect(at(window, '2027-03-14T03:00:00-04:00')).toEqual({ night: '2027-03-14', minutesLeft: 90 });
  });
});

describe('the schedule', () => {
  it('has a tick on the start in any time zone, at any minute', () => {
    const zones = ['UTC', 'Asia/Kathmandu', 'Asia/Kolkata', 'Pacific/Chatham', 'America/St_Johns'];
    fc.assert(
      fc.property(fc.constantFrom(...zones), fc.nat(1439), (timeZone, minute) => {
        const start = new Date(minute * 60_000).toISOString().slice(11, 16);
        const ticks = new Cron(tickSchedule(start), { utcOffset: 0 }).nextRuns(96, new Date('2027-06-01'));
        const window = { timeZone, start, minutes: 60 };
        return ticks.some((tick) => positionIn(window, tick.getTime()).minutesLeft === 60);
      }),
      { seed: 1, numRuns: 25 },
    );
  });
});
