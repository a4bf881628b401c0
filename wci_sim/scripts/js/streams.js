// Streams of chunks: https://streams.spec.whatwg.org/ A writer is never held back, and no buffer is lent.

import { TextDecoder, TextEncoder } from "./encodings.js";
import { nothing } from "./engine.js";

/** What lies between a readable stream's controller and its reader. */
class Queue {
  chunks = [];
  reads = [];
  isLocked = false;
  isDisturbed = false;
  isClosing = false;
  hasEnded = false;
  ending = Promise.withResolvers();
  #isBusy = true;
  #isWanted = true;

  constructor(source, room) {
    const size = () => room - this.chunks.length;
    this.source = source;
    this.controller = {
      get desiredSize() {
        return size();
      },
      byobRequest: null,
      enqueue: (chunk) => this.#goOn(() => this.chunks.push(chunk)),
      close: () => this.#goOn(() => (this.isClosing = true)),
      error: (reason) => this.#end(this.ending.reject, reason),
    };
    this.ending.promise.catch(nothing);
    this.#waitFor(source.start?.(this.controller));
  }

  read() {
    const read = Promise.withResolvers();
    this.isDisturbed = true;
    this.reads.push(read.resolve);
    this.#serve();
    return read.promise;
  }

  async cancel(reason) {
    this.isDisturbed = true;
    if (this.hasEnded) return this.ending.promise;
    this.#end(this.ending.resolve);
    await this.source.cancel?.(reason);
  }

  #goOn(change) {
    if (this.isClosing || this.hasEnded) throw new TypeError("The stream is closed");
    change();
    this.#serve();
  }

  #end(settle, reason) {
    settle(reason);
    this.chunks = [];
    this.hasEnded = true;
    this.#serve();
  }

  #serve() {
    const { chunks, reads } = this;
    while (chunks.length && reads.length) reads.shift()({ value: chunks.shift(), done: false });
    if (this.hasEnded) {
      for (const resolve of reads.splice(0))
        resolve(this.ending.promise.then(() => ({ value: undefined, done: true })));
    } else if (this.isClosing) {
      if (!chunks.length) this.#end(this.ending.resolve);
    } else if (reads.length || this.controller.desiredSize > 0) {
      this.#isWanted = this.#isBusy;
      if (!this.#isBusy) this.#pull();
    }
  }

  #pull() {
    this.#isBusy = true;
    this.#waitFor(Promise.try(() => this.source.pull?.(this.controller)));
  }

  #waitFor(work) {
    Promise.resolve(work).then(() => {
      this.#isBusy = false;
      if (this.#isWanted) this.#serve();
    }, this.controller.error);
  }
}

const queues = new WeakMap();

export const isDisturbed = (stream) => queues.get(stream).isDisturbed;

function lock(state) {
  if (state.isLocked) throw new TypeError("The stream is locked");
  state.isLocked = true;
  return state;
}

export class ReadableStreamDefaultReader {
  #queue;
  constructor(stream) {
    this.#queue = lock(queues.get(stream));
  }
  get closed() {
    return this.#queue?.ending.promise;
  }
  read() {
    return this.#queue?.read() ?? Promise.reject(new TypeError("The reader has been released"));
  }
  cancel(reason) {
    return this.#queue?.cancel(reason);
  }
  releaseLock() {
    if (this.#queue) this.#queue.isLocked = false;
    this.#queue = null;
  }
}

export class ReadableStream {
  /** @param {any} source */
  constructor(source = {}, { highWaterMark = source.type === "bytes" ? 0 : 1 } = {}) {
    queues.set(this, new Queue(source, highWaterMark));
  }
  get locked() {
    return queues.get(this).isLocked;
  }
  getReader() {
    return new ReadableStreamDefaultReader(this);
  }
  async cancel(reason) {
    if (this.locked) throw new TypeError("The stream is locked");
    return queues.get(this).cancel(reason);
  }
  async *values({ preventCancel = false } = {}) {
    const reader = this.getReader();
    try {
      for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
    } finally {
      if (!preventCancel) reader.cancel().catch(nothing);
      reader.releaseLock();
    }
  }
  [Symbol.asyncIterator](options) {
    return this.values(options);
  }
  async pipeTo(destination, { preventClose = false, preventAbort = false, signal = null } = {}) {
    const writer = destination.getWriter();
    try {
      for await (const chunk of this) {
        signal?.throwIfAborted();
        await writer.write(chunk);
      }
      if (!preventClose) await writer.close();
    } catch (error) {
      if (!preventAbort) await writer.abort(error);
      throw error;
    } finally {
      writer.releaseLock();
    }
  }
  pipeThrough({ readable, writable }, options) {
    this.pipeTo(writable, options).catch(nothing);
    return readable;
  }
  tee() {
    const reader = this.getReader();
    const branch = (waiting, other) => ({
      async pull(controller) {
        if (!waiting.length) other.push(waiting[waiting.push(reader.read()) - 1]);
        const { value, done } = await waiting.shift();
        if (done) controller.close();
        else controller.enqueue(value);
      },
    });
    const [first, second] = [[], []];
    return [new ReadableStream(branch(first, second)), new ReadableStream(branch(second, first))];
  }
}

export class WritableStream {
  #state = { isLocked: false };
  #closing = Promise.withResolvers();
  #sink;
  #controller;
  #last;
  /** @param {any} sink */
  constructor(sink = {}) {
    const controller = { error: (reason) => void this.#after(() => Promise.reject(reason)).catch(nothing) };
    [this.#sink, this.#controller] = [sink, controller];
    this.#closing.promise.catch(nothing);
    this.#last = Promise.resolve(sink.start?.(controller));
  }
  #after(work) {
    (this.#last = this.#last.then(work)).catch(this.#closing.reject);
    return this.#last.then(nothing);
  }
  get locked() {
    return this.#state.isLocked;
  }
  close() {
    return this.#after(() => this.#sink.close?.()).then(this.#closing.resolve);
  }
  async abort(reason) {
    this.#controller.error(reason);
    await this.#sink.abort?.(reason);
  }
  getWriter() {
    const state = lock(this.#state);
    return {
      desiredSize: 1,
      ready: Promise.resolve(),
      closed: this.#closing.promise,
      write: (chunk) => this.#after(() => this.#sink.write?.(chunk, this.#controller)),
      close: () => this.close(),
      abort: (reason) => this.abort(reason),
      releaseLock: () => void (state.isLocked = false),
    };
  }
}

export class TransformStream {
  #readable = new ReadableStream();
  #writable;
  /** @param {any} transformer */
  constructor(transformer = {}) {
    const { enqueue, error, close } = queues.get(this.#readable).controller;
    const controller = { desiredSize: 1, enqueue, error, terminate: close };
    const failing = (work) => (chunk) =>
      Promise.try(work, chunk).catch((reason) => (error(reason), Promise.reject(reason)));
    this.#writable = new WritableStream({
      start: () => transformer.start?.(controller),
      write: failing((chunk) => (transformer.transform ? transformer.transform(chunk, controller) : enqueue(chunk))),
      close: failing(async () => (await transformer.flush?.(controller), close())),
      abort: error,
    });
  }
  get readable() {
    return this.#readable;
  }
  get writable() {
    return this.#writable;
  }
}

export class TextDecoderStream extends TransformStream {
  constructor(label) {
    const decoder = new TextDecoder(label);
    const transform = (chunk, controller) => {
      const text = decoder.decode(chunk, { stream: chunk !== undefined });
      if (text) controller.enqueue(text);
    };
    super({ transform, flush: (controller) => transform(undefined, controller) });
  }
}

export class TextEncoderStream extends TransformStream {
  constructor() {
    super({ transform: (chunk, controller) => controller.enqueue(new TextEncoder().encode(chunk)) });
  }
}

/** A stream of one chunk. */
export const streamOf = (array) =>
  new ReadableStream({
    start(controller) {
      if (array.length) controller.enqueue(array);
      controller.close();
    },
  });
