// Arguments on their way to Python, by the types of interfaces.idl.

/** Reading it makes Python build a local node. */
export const HANDLE = Symbol("handle");

export const toText = (value) => `${value}`;

const toHandle = (value) => value?.[HANDLE] ?? false;

export const CONVERTERS = {
  string: toText,
  token: toText,
  text: (value) => (value === null ? "" : toText(value)),
  bool: (value) => !!value,
  int: (value) => value | 0,
  number: (value) => +value,
  data: (value) => value ?? null,
  child: (value) => value?.[HANDLE] ?? toText(value),
  "bool?": (value) => (value === undefined ? null : !!value),
};

export function converter(type) {
  if (CONVERTERS[type]) return CONVERTERS[type];
  if (type.endsWith("...")) return converter(type.slice(0, -3));
  if (!type.endsWith("?")) return toHandle;
  const convert = converter(type.slice(0, -1));
  return (value) => (value === undefined || value === null ? null : convert(value));
}
