/** The provider's own cost: an empty app that loads the class of each resource type in a synthesized stack. */
import { synthesize } from './app';
import { loadProviderClasses } from './synthesized';

synthesize(loadProviderClasses);
