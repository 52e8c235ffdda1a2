import type { File } from '../../api/schema.gen.ts';
import { root } from '../client.ts';

/** A file's signed link, on the origin that this page came from, which need not be the server's public one. */
export function link(file: File): string | undefined {
  const path = /\/links(\/[^/]+){3}$/.exec(file.url ?? '')?.[0];
  return path && root + path;
}

export function download(file: File): void {
  Object.assign(document.createElement('a'), { href: link(file), download: file.name }).click();
}
