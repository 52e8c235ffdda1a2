import type { FlowSummary } from '../api/schema.gen.ts';

export interface Parameter {
  name: string;
  required: boolean;
  type?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
}

/** The top-level properties of a flow's JSON Schema. */
export function parametersOf(flow: FlowSummary): Parameter[] {
  const schema = (flow.parameters ?? {}) as { properties?: Record<string, object>; required?: string[] };
  return Object.entries(schema.properties ?? {}).map(([name, property]) => ({
    ...property,
    name,
    required: schema.required?.includes(name) ?? false,
  }));
}

/** A JSON value as a person would type it. */
export function asText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}
