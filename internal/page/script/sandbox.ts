// The entry point of the library that each document gets, in a sandbox that the page cannot reach.
import { takeWindows } from './frames.ts';

Object.assign(globalThis, { browserflow: takeWindows });
