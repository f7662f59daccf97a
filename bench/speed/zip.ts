import { statSync } from 'node:fs';
import { join } from 'node:path';
import { atMost, type Figure } from '../support/figures';
import { ROOT } from '../support/programs';

export function zip(): Figure[] {
  const { size } = statSync(join(ROOT, 'assets/stream.zip'));
  return [atMost('Stream zip, without the SQL parser', Math.round(size / 1000), 400, ' KB')];
}
