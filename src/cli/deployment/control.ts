import { ABSENT, CorruptStateError } from '../../clients/state-store';
import { Control, CONTROL_OBJECT } from '../../rules/control';
import { warn } from '../output';
import type { Deployment } from './deployment';

/**
 * Pauses or resumes, unless that is the state already, and returns the pause that stood before.
 * A corrupt switch is replaced: it stops both functions, and these commands are the way to mend it.
 */
export async function setPause(
  deployment: Deployment,
  paused: Control['paused'],
): Promise<{ readonly changed: boolean; readonly before: Control['paused'] }> {
  const { state } = deployment;
  const write = async (generation: string): Promise<void> => {
    const control: Control = { version: 1, paused };
    await deployment.onState('create', state.write(CONTROL_OBJECT, control, generation));
  };
  try {
    const stored = await deployment.onState('get', state.read(CONTROL_OBJECT, Control));
    const before = stored?.value.paused;
    const changed = !before !== !paused;
    if (changed) await write(stored?.generation ?? ABSENT);
    return { changed, before };
  } catch (error) {
    if (!(error instanceof CorruptStateError)) throw error;
    await write(error.generation);
    warn(`${error.message}; replaced it`);
    return { changed: true, before: undefined };
  }
}

export function describePause({ since, by = 'someone', why }: NonNullable<Control['paused']>): string {
  return `${by} paused all writes at ${since}${why ? ` (${why})` : ''}`;
}
