// Patience diff: lines that occur once on each side anchor the comparison, and the rest are matched between anchors.

/** A stretch in which two sequences differ, as indexes into each. */
export interface Hunk {
  removed: number[];
  added: number[];
}

export function diff<Key>(before: Key[], after: Key[]): Hunk[] {
  const hunks: Hunk[] = [];
  let [from, to] = [0, 0];
  for (const [fromEnd, toEnd] of [...anchors(before, after), [before.length, after.length] as const]) {
    if (from < fromEnd || to < toEnd) {
      const unmatched = Map.groupBy(range(from, fromEnd).reverse(), (i) => before[i]);
      const added = range(to, toEnd).filter((i) => unmatched.get(after[i])?.pop() === undefined);
      const removed = [...unmatched.values()].flat().sort((a, b) => a - b);
      if (added.length || removed.length) hunks.push({ removed, added });
    }
    [from, to] = [fromEnd + 1, toEnd + 1];
  }
  return hunks;
}

const range = (start: number, end: number): number[] => Array.from({ length: end - start }, (_, i) => start + i);

/** The index of each key, or -1 for one that repeats. */
function positions<Key>(keys: Key[]): Map<Key, number> {
  const found = new Map<Key, number>();
  keys.forEach((key, i) => found.set(key, found.has(key) ? -1 : i));
  return found;
}

interface Chain {
  pair: readonly [number, number];
  previous?: Chain;
}

/** The longest run of unique keys that both sides have in the same order. */
function anchors<Key>(before: Key[], after: Key[]): (readonly [number, number])[] {
  const earlier = positions(before);
  const tails: Chain[] = [];
  for (const [key, to] of positions(after)) {
    const from = earlier.get(key) ?? -1;
    if (from < 0 || to < 0) continue;
    let [low, high] = [0, tails.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (tails[middle]!.pair[0] < from) low = middle + 1;
      else high = middle;
    }
    tails[low] = { pair: [from, to], previous: tails[low - 1] };
  }
  const pairs = [];
  for (let chain = tails.at(-1); chain; chain = chain.previous) pairs.push(chain.pair);
  return pairs.reverse();
}
