// The style rules that can show or hide an element, read when they are first asked for.

import { parse } from './css.ts';
import type { Root } from './tree.ts';

/** One selector of such a rule. */
export interface Rule {
  /** A plain selector for every element that it could apply to. */
  subject: string;
  /** The rest of the selector, with a word for each other thing that the rule depends on. */
  condition: string;
}

/** In the condition of a rule that uses a custom property. */
export const VARIABLE = '@variable';
/** In the condition of a rule in a container query. */
export const CONTAINER = '@container';
/** The condition of the one rule that stands for a sheet from another origin, which the browser lets nobody read. */
export const UNREADABLE = '@unreadable';

const PRESENCE =
  /(?:^|; )(?:display|(?:content-)?visibility|opacity|transform|translate|(?:max-)?(?:height|width)(?=: 0px)):/;
const BY_VARIABLE = /(?:display|visibility): var\(/;
const PLAIN_START = /^(?:\\.|\[(?:"(?:[^"\\]|\\.)*"|[^\]])*\]|[^:&[\\])*/;

/** A sheet as it was last seen. */
interface Sheet {
  length: number;
  first: CSSRule | undefined;
  /** The rules whose condition holds each word that has been asked about. */
  byWord: Map<string, Rule[]>;
  rules?: Rule[];
}

const sheets = new WeakMap<CSSStyleSheet, Sheet>();
const parsed = new WeakMap<CSSRule, Rule[]>();

function listOf(sheet: CSSStyleSheet): CSSRuleList | undefined {
  try {
    return sheet.cssRules;
  } catch {
    return undefined;
  }
}

export const sheetsIn = (root: Root): CSSStyleSheet[] =>
  [...root.styleSheets, ...root.adoptedStyleSheets].filter((sheet) => !sheet.disabled);

/** Looks at a sheet, and says whether it has only gained rules, or lost some, since the last look. */
export function lookAt(sheet: CSSStyleSheet): 'same' | 'gained' | 'lost' {
  const list = listOf(sheet);
  const [length, first] = [list?.length ?? 0, list?.[0]];
  const known = sheets.get(sheet);
  if (known?.length === length && known.first === first) return 'same';
  sheets.set(sheet, { length, first, byWord: new Map() });
  return known?.first && (length < known.length || !known.first.parentStyleSheet) ? 'lost' : 'gained';
}

/** The rules, of a sheet that has been looked at, whose condition holds the word. */
export function rulesWith(word: string, sheet: CSSStyleSheet): Rule[] {
  const known = sheets.get(sheet)!;
  known.rules ??= rulesOf(sheet);
  let rules = known.byWord.get(word);
  if (!rules) known.byWord.set(word, (rules = known.rules.filter(({ condition }) => condition.includes(word))));
  return rules;
}

/** With `onlyNew`, leaves out the rules that an earlier call has given. */
export function rulesOf(sheet: CSSStyleSheet, onlyNew = false): Rule[] {
  const list = listOf(sheet);
  if (!list) return [{ subject: '*', condition: UNREADABLE }];
  return [...list].flatMap((rule) => {
    const known = parsed.get(rule);
    if (known) return onlyNew ? [] : known;
    const rules = flatten(rule, [], '');
    parsed.set(rule, rules);
    return rules;
  });
}

/** `outer` holds the selectors of the rule that this one is nested in. */
function flatten(rule: CSSRule, outer: string[], inherited: string): Rule[] {
  if (rule instanceof CSSImportRule) return rule.styleSheet ? rulesOf(rule.styleSheet) : [];
  if (rule instanceof CSSKeyframesRule) return [];
  const { style, cssRules } = rule as Partial<CSSStyleRule>;
  const declarations = style?.cssText ?? '';
  const matters = PRESENCE.test(declarations);
  if (!matters && !cssRules?.length) return [];
  const selectors = rule instanceof CSSStyleRule ? unnest(rule.selectorText, outer) : outer;
  const depends = inherited + (rule instanceof CSSContainerRule ? ` ${CONTAINER}` : '');
  const own = matters
    ? selectors.map((each) => ruleFor(each, depends + (BY_VARIABLE.test(declarations) ? ` ${VARIABLE}` : '')))
    : [];
  return [...own, ...[...(cssRules ?? [])].flatMap((inner) => flatten(inner, selectors, depends))];
}

function unnest(list: string, outer: string[]): string[] {
  return parse(list)
    .map((steps) => steps.map(({ combinator, compound }, i) => `${i ? combinator : ''} ${compound}`.trim()).join(' '))
    .filter((selector) => !selector.includes('::'))
    .flatMap((selector) => (outer.length ? outer.map((each) => selector.replace(/(?<!\\)&/g, () => each)) : selector));
}

function ruleFor(selector: string, depends: string): Rule {
  const last = parse(selector)[0]!.at(-1)!.compound;
  const subject = last.match(PLAIN_START)![0];
  // What a pseudo-class is attached to says which elements can set it off.
  const condition = subject === last ? selector.slice(0, -last.length) : selector;
  return { subject: subject || '*', condition: condition + depends };
}
