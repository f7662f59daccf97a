export { analyzeQuery, referencedTables } from './analyze';
export type * from './types';
