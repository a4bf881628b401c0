// What the engine's process does for a page. No other file uses `engine`.

const ERROR_CLASSES = { RangeError, SyntaxError, TypeError };
const { apply } = Reflect;
const STACK_ROOM = Array(8192).fill(0);

export const nothing = () => {};

/** A function of the engine's, which a full stack cannot break off halfway and which throws only the page's errors. */
function fromEngine(name) {
  return (first, second, third) => {
    apply(nothing, null, STACK_ROOM);
    try {
      return engine[name](first, second, third);
    } catch (error) {
      if (!engine.isEngineError(error)) throw error;
      throw Object.assign(new (ERROR_CLASSES[error.name] ?? Error)(error.message), { stack: "" });
    }
  };
}

const loaded = Object.create(null);
const loadOnce = fromEngine("load");

/** What `bindings.py` has read from interfaces.idl. */
export const table = engine.table;
/** Gives a file's exports, running it first if this page has not. It is `import` for what few pages need. */
export const load = (name) => (loaded[name] ??= loadOnce(name));
export const callHost = fromEngine("callHost");
export const sendAhead = fromEngine("sendAhead");
/** The text that Python has sent ahead under this name. */
export const longText = fromEngine("longText");
export const isProxy = fromEngine("isProxy");
export const collectGarbage = fromEngine("collectGarbage");
/** Takes the source, its URL and its first line there, and gives the value of the last statement. */
export const runScript = fromEngine("runScript");
export const lineOfSyntaxError = fromEngine("lineOfSyntaxError");
/** Takes the same, and gives the module's number. */
export const compileModule = fromEngine("compileModule");
export const requestsOf = fromEngine("requestsOf");
export const linkModule = fromEngine("linkModule");
export const runModule = fromEngine("runModule");
export const namespaceOf = fromEngine("namespaceOf");
