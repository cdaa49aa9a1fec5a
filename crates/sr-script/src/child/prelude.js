// What a script sees. A script can tamper with all of this, and would only confuse itself:
// every rule is the parent's.
(send, textToBase64, base64ToText) => {
  "use strict";
  const { parse, stringify, rawJSON } = JSON;
  const open = new Map(); // calls without an answer, by number
  const callOf = new Map(); // the number of the call behind an error
  const unhandled = new Map(); // the reasons of rejected promises that nobody awaits
  let calls = 0;
  let returned, failed;

  BigInt.prototype.toJSON = function () {
    return rawJSON(String(this));
  };

  const exactly = (_, value, { source }) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source)
      ? BigInt(source)
      : value;

  function asData(_, value) {
    if (value instanceof Promise) throw new TypeError("a promise is no data; `await` it first");
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set) return [...value];
    if (value instanceof Uint8Array) return { $base64: value.toBase64() };
    return value instanceof Error ? { ...value, message: value.message } : value;
  }

  function asArgument(key, value) {
    if (typeof value !== "number") return asData(key, value);
    if (!Number.isFinite(value)) throw new RangeError(`\`${key}\` is ${value}`);
    if (Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) <= 2 ** 64) {
      throw new RangeError(`\`${key}\` may have been rounded; give it as a BigInt, like 12n`);
    }
    return value;
  }

  function asText(value) {
    try {
      const isPlain = typeof value !== "object" || value instanceof Error;
      return (isPlain ? String(value) : stringify(value, asData)).toWellFormed();
    } catch {
      return Object.prototype.toString.call(value);
    }
  }

  function asBytes(data) {
    if (data instanceof ArrayBuffer) return new Uint8Array(data);
    if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    if (Array.isArray(data)) return Uint8Array.from(data);
    throw new TypeError("expected bytes, such as a Uint8Array");
  }

  function call(name, input) {
    send(stringify({ call: { function: name, input } }, asArgument));
    // The error is made here, where its stack has the script's line.
    const waiting = { error: new Error(), ...Promise.withResolvers() };
    open.set(++calls, waiting);
    return waiting.promise;
  }

  const content = (file) => call("get_file", { file: file?.$file ?? file });
  const log = (...values) => send(stringify({ log: values.map(asText).join(" ") }));

  Object.assign(globalThis, {
    read: (route, args, options) => call("read", { ...options, route, arguments: args }),
    stage: (route, args, options) => call("stage", { ...options, route, arguments: args }),
    search: (query, options) => call("search", { ...options, query }),
    describe: (route, options) => call("describe", { ...options, route }),
    files: {
      text: (file) => content(file).then(base64ToText),
      bytes: (file) => content(file).then((base64) => Uint8Array.fromBase64(base64)),
      put(data, options) {
        const value = typeof data === "string" ? { $text: data } : { $base64: asBytes(data).toBase64() };
        return call("put_file", { file: { ...options, ...value } });
      },
    },
    console: { log, info: log, warn: log, error: log, debug: log },
    atob: (base64) =>
      Array.from(Uint8Array.fromBase64(String(base64)), (byte) => String.fromCharCode(byte)).join(""),
    btoa(text) {
      if (/[^\0-\xff]/.test(text)) {
        throw new RangeError("`btoa` takes Latin-1; use `new TextEncoder().encode(text).toBase64()`");
      }
      return Uint8Array.from(String(text), (letter) => letter.charCodeAt(0)).toBase64();
    },
    TextEncoder: class {
      encode(text = "") {
        return Uint8Array.fromBase64(textToBase64(String(text).toWellFormed()));
      }
    },
    TextDecoder: class {
      constructor(encoding = "utf-8") {
        if (!/^utf-?8$/i.test(encoding)) throw new RangeError("`TextDecoder` reads only UTF-8");
      }
      decode(bytes = []) {
        return base64ToText(asBytes(bytes).toBase64()).replace(/^\ufeff/, "");
      }
    },
  });
  Object.defineProperty(globalThis, "__noteRejection", {
    value: (promise, reason, isHandled) => {
      isHandled ? unhandled.delete(promise) : unhandled.set(promise, reason);
    },
  });
  delete globalThis.queueMicrotask;
  delete globalThis.SharedArrayBuffer;
  delete globalThis.Atomics;

  function fail(error) {
    failed ??= { error };
  }

  function failure(error) {
    if (error === null || (error instanceof InternalError && error.message === "out of memory")) {
      return "out_of_memory";
    }
    const line = /\bscript:(\d+)/.exec(error?.stack)?.[1];
    return { threw: { message: asText(error), line: line && Number(line), call: callOf.get(error) } };
  }

  return {
    fail,
    start(script) {
      script().then((value) => void (returned = stringify(value, asData) ?? "null")).catch(fail);
    },
    // Tells the parent why nothing runs, and says whether an answer will come. A script ends only
    // after all its calls, so that one that is not awaited is not lost, and neither is its failure.
    pause() {
      if (!failed && open.size > 0) {
        send('"wait"');
        return true;
      }
      unhandled.forEach((reason) => fail(reason));
      if (returned === undefined) fail("the script awaits a promise that nothing will settle");
      send(failed ? stringify(failure(failed.error)) : `{"returned":${returned}}`);
      return false;
    },
    answer(line) {
      const [number, problem, result] = /\d{16}/.test(line) ? parse(line, exactly) : parse(line);
      const { error, resolve, reject } = open.get(number);
      open.delete(number);
      if (!problem) return resolve(result);
      callOf.set(Object.assign(error, problem), number);
      reject(error);
    },
  };
};
