// https://fetch.spec.whatwg.org/#fetch-api

import { AbortSignal, whenAborted } from "./abort.js";
import { Arrival, Body, FIELDS, addBody } from "./bodies.js";
import { Connection } from "./connections.js";
import { DOMException } from "./exceptions.js";
import { BYTES, Blob } from "./files.js";
import { window } from "./globals.js";
import { Headers, TOKEN } from "./headers.js";
import { host } from "./interfaces.js";
import { queueTask } from "./timers.js";
import { URL, objectsByUrl } from "./urls.js";

const DEFAULTS = {
  method: "GET",
  mode: "cors",
  credentials: "same-origin",
  redirect: "follow",
  referrer: "about:client",
  referrerPolicy: "",
  cache: "default",
  integrity: "",
  keepalive: false,
};
const CHOICES = {
  mode: ["cors", "no-cors", "same-origin"],
  credentials: ["include", "omit", "same-origin"],
  cache: ["default", "force-cache", "no-cache", "no-store", "only-if-cached", "reload"],
  redirect: ["error", "follow", "manual"],
};

export const resolve = (url) => new URL(url, window.document?.baseURI ?? window.location.href).href;

/**
 * For the constructors that throw a SyntaxError.
 * @returns {any}
 */
export function parsedUrl(address) {
  try {
    return new URL(resolve(address));
  } catch {
    throw new DOMException(`The URL '${address}' is invalid.`, "SyntaxError");
  }
}

export function checkedMethod(method) {
  if (!TOKEN.test(method) || /^(connect|trace|track)$/i.test(method)) {
    throw new TypeError(`'${method}' is not a valid HTTP method.`);
  }
  return /^(delete|get|head|options|post|put)$/i.test(method) ? `${method}`.toUpperCase() : `${method}`;
}

export class Request {
  constructor(input, init) {
    const from = input?.[FIELDS] ?? { ...DEFAULTS, url: resolve(input) };
    const fields = (this[FIELDS] = { ...from, destination: "" });
    for (const name in DEFAULTS) if (init?.[name] !== undefined) fields[name] = init[name];
    for (const name in CHOICES) {
      if (!CHOICES[name].includes(fields[name])) throw new TypeError(`'${fields[name]}' is not a valid ${name}.`);
    }
    fields.method = checkedMethod(fields.method);
    if (fields.mode === "no-cors" && !/^(GET|HEAD|POST)$/.test(fields.method)) {
      throw new TypeError(`'${fields.method}' is unsupported in no-cors mode.`);
    }
    if (init?.referrer) fields.referrer = resolve(init.referrer);
    fields.headers = new Headers(init?.headers ?? from.headers);
    fields.source = init?.signal === undefined ? from.source : init.signal;
    fields.signal = null;
    fields.body = Body.from(init?.body, fields.headers) ?? from.body?.take() ?? null;
    if (fields.body && /^(GET|HEAD)$/.test(fields.method)) {
      throw new TypeError("Request with GET/HEAD method cannot have body.");
    }
  }
  get signal() {
    const fields = this[FIELDS];
    return (fields.signal ??= AbortSignal.any([fields.source]));
  }
  clone() {
    return copyOf(this, Request);
  }
}
addBody(Request.prototype, [...Object.keys(DEFAULTS), "destination", "headers", "url"]);

function copyOf(message, kind) {
  const { headers, body } = message[FIELDS];
  const fields = { ...message[FIELDS], headers: new Headers(headers), body: body?.copy() ?? null };
  return Object.assign(Object.create(kind.prototype), { [FIELDS]: fields });
}

const hasNoBody = (status) => [0, 204, 205, 304].includes(status);

function responseWith(fields) {
  const response = new Response(null, { headers: fields.headers });
  Object.assign(response[FIELDS], fields, { headers: response[FIELDS].headers });
  return response;
}

export class Response {
  constructor(body, init) {
    const [status, statusText, headers] = [+(init?.status ?? 200), init?.statusText ?? "", new Headers(init?.headers)];
    if (!(status >= 200 && status <= 599)) throw new RangeError(`The status provided (${status}) is out of range.`);
    if (hasNoBody(status) && (body ?? null) !== null)
      throw new TypeError("Response with null body status cannot have body");
    this[FIELDS] = { status, statusText, headers, url: "", redirected: false, type: "default" };
    this[FIELDS].body = Body.from(body, headers);
  }
  static json(data, init) {
    return new Response(new Blob([JSON.stringify(data)], { type: "application/json" }), init);
  }
  static redirect(url, status = 302) {
    return new Response(null, { status, headers: { location: resolve(url) } });
  }
  static error() {
    return responseWith({ status: 0, type: "error" });
  }
  get ok() {
    return this[FIELDS].status >= 200 && this[FIELDS].status < 300;
  }
  clone() {
    return copyOf(this, Response);
  }
}
addBody(Response.prototype, ["headers", "redirected", "status", "statusText", "type", "url"]);

/**
 * What sends the request with a body's bytes. The policy is asked at once.
 * `whole` waits, and gives the rows of the answer. `start` gives what a `Connection` begins with.
 */
export function senderOf({ method, url, headers, ...options }) {
  const { mode, credentials, redirect, referrer, referrerPolicy, cache, integrity, keepalive } = {
    ...DEFAULTS,
    ...options,
  };
  const blob = objectsByUrl.get(url);
  const mayBeSent = !blob && host.network.permits(method, url);
  const rules = { mode, credentials, redirect, referrer, referrerPolicy, cache, integrity: `${integrity}` };
  function whole(bytes) {
    if (mayBeSent) return host.network.fetch(method, url, [...headers], bytes, rules);
    if (!blob) return [["failed", true]];
    const head = { status: 200, statusText: "OK", url, type: "basic", headers: [["content-type", blob.type]] };
    return [["head", head], ["chunk", blob[BYTES]], ["end"]];
  }
  const staysOpen = mayBeSent && url.startsWith("http") && !integrity && !keepalive;
  return {
    whole,
    start: (bytes) =>
      staysOpen ? host.connections.request(method, url, [...headers], bytes, rules) : [0, whole(bytes)],
  };
}

export function fetch(input, init) {
  return new Promise((fulfil, reject) => {
    const fields = new Request(input, init)[FIELDS];
    const { body, keepalive, source } = fields;
    const connection = new Connection((rows) => rows.forEach(take));
    const arrival = new Arrival(() => connection.close());
    function fail(error, isCut = false) {
      connection.close();
      arrival.end({ error, isCut });
      reject(error);
    }
    function take([kind, value]) {
      if (kind === "chunk") arrival.add(value);
      else if (kind === "end") arrival.end();
      else if (kind === "failed") fail(new TypeError("Failed to fetch"), true);
      else fulfil(responseWith({ ...value, body: hasNoBody(value.status) ? null : new Body(arrival) }));
    }
    whenAborted(source, fail);
    const sender = senderOf(fields);
    const send = (bytes) => source?.aborted || connection.begin(sender.start(bytes));
    if (body?.stream) body.read().then(send, reject);
    // It may be sent as the page is left, when no task will run any more.
    else if (keepalive) send(body?.bytes ?? "");
    else queueTask(() => send(body?.bytes ?? ""));
  });
}

export function sendBeacon(url, body) {
  const mode = body?.type ? "cors" : "no-cors";
  fetch(url, { method: "POST", body, mode, credentials: "include", keepalive: true }).catch(() => {});
  return true;
}
