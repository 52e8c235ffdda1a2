/** "1 request", "1,204 requests". */
export function count(n: number, noun: string): string {
  return `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;
}

export function bytes(size: number | undefined): string {
  if (size === undefined) return '';
  if (size < 1000) return `${size} B`;
  const power = Math.min(3, Math.floor(Math.log10(size) / 3));
  return `${(size / 1000 ** power).toFixed(1)} ${' kMG'[power]}B`;
}

export function duration(ms: number | undefined): string {
  if (ms === undefined) return '';
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

const clockFormat = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

export function clock(at: string | undefined): string {
  return at ? clockFormat.format(new Date(at)) : '';
}

export function browserName({ browser, version }: { browser?: string; version?: string }): string {
  if (!browser) return '';
  return `${browser === 'chrome' ? 'Chrome' : 'Firefox'} ${version?.split('.')[0] ?? ''}`.trim();
}

/** The parts that apply, with a dot between them. */
export function dotted(...parts: (string | number | false | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

/** Whether any of the texts holds what was typed into a filter box. */
export function matches(filter: string, ...texts: (string | undefined)[]): boolean {
  const wanted = filter.trim().toLowerCase();
  return !wanted || texts.some((text) => text?.toLowerCase().includes(wanted));
}

export function message(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
