// Chrome's BiDi reports a logged Error without its message. It drops an entry that has half an
// emoji in it, or more or fewer format specifiers than values. This gets them all through.
const { apply } = Reflect;
const { isError } = Error;

/** What the console is given in place of a value. An Error becomes its text and its stack. */
function readable(value: unknown): unknown {
  try {
    if (typeof value === 'string') return value.toWellFormed();
    if (!isError(value)) return value;
    return readable(value.stack?.includes(value.message) ? value.stack : `${value.name}: ${value.message}`);
  } catch {
    return value;
  }
}

for (const method of ['log', 'info', 'warn', 'error', 'debug', 'trace', 'assert'] as const) {
  const first = method === 'assert' ? 1 : 0;
  console[method] = new Proxy(console[method], {
    apply(log, self: unknown, given: unknown[]): unknown {
      const values = given.map((value, at) => (at < first ? value : readable(value)));
      const format = values[first];
      // An empty first argument stops Chrome from formatting. Package capture does that instead.
      if (typeof format === 'string' && format.includes('%')) values.splice(first, 0, '');
      return apply(log, self, values);
    },
  });
}
