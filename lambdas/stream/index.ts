import { httpFunction } from '../shared/http-function';
import { createContext } from './context';
import { dispatch } from './dispatch';

export const handler = httpFunction('stream', createContext, dispatch);
