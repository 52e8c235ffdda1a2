// What the server's outline and extract ask of a document.

import { extract, type Piece, type Wanted } from './extract.ts';
import { find, type Selector } from './find.ts';
import { type Outline, outline, type OutlineOptions } from './outline.ts';
import { elementOf } from './refs.ts';
import { pageElement } from './tree.ts';

/** An element that the server has located; without a ref, the whole page. */
interface Scope {
  ref?: string;
}

/** The commands that take a Scope answer null when its element has gone. */
export const commands = {
  outline({ ref, ...options }: Scope & OutlineOptions): Outline | null {
    const root = ref ? elementOf(ref) : undefined;
    return ref && !root ? null : outline(root, options);
  },

  extract({ ref, ...wanted }: Scope & Wanted): Piece[] | null {
    const root = ref ? elementOf(ref) : pageElement();
    return root ? extract(root, wanted) : null;
  },

  /** Leaves out the content of hidden matches, unless all are hidden. */
  extractAll({ selector, ...wanted }: { selector: Selector } & Wanted): Piece[][] {
    const { elements } = find(selector);
    const shown = wanted.attribute ? [] : elements.filter((each) => each.checkVisibility({ visibilityProperty: true }));
    return (shown.length ? shown : elements).map((element) => extract(element, wanted));
  },
};
