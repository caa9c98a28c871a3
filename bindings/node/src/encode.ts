// Arguments as the addon takes them. The library checks them, and rejects any that it does not know.
import type { Encoded } from "./addon.js";
import { type Content, isMedia, Media } from "./content.js";
import { UsageError } from "./errors.js";

/** For the arguments that never reach the library's own checks. */
export function requireType(
  name: string,
  value: unknown,
  type: "boolean" | "function" | "number" | "string",
): void {
  if (typeof value !== type || Number.isNaN(value))
    throw new UsageError(`${name} must be a ${type}`);
}

export function encodeString(text: string): Uint8Array {
  return Buffer.from(`${text}\0`);
}

// JSON.stringify() would drop these in silence, and would escape a lone surrogate.
function keepOrReject(name: string, value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (["function", "bigint"].includes(typeof value))
    throw new UsageError(`${name} cannot be a ${typeof value}`);
  if (typeof value === "number" && !Number.isFinite(value))
    throw new UsageError(`${name} cannot be ${value}`);
  if (
    value instanceof Map ||
    value instanceof Set ||
    value instanceof Promise ||
    isHeaders(value)
  ) {
    throw new UsageError(`${name} cannot be a ${value.constructor.name}`);
  }
  return value;
}

// Naming the class Headers would load all of fetch.
function isHeaders(value: unknown): value is Headers {
  return Object.prototype.toString.call(value) === "[object Headers]";
}

export function encodeJson(value: object): Uint8Array {
  return Buffer.from(JSON.stringify(value, keepOrReject));
}

/** Spells the names of options as the library does, so that baseURL becomes base_url. */
export function snakeCase(options: object): Record<string, unknown> {
  const respell = (name: string) => name.replace(/[A-Z]+/g, (upper) => `_${upper.toLowerCase()}`);
  return Object.fromEntries(Object.entries(options).map(([name, value]) => [respell(name), value]));
}

/** Gathers the bytes that a request refers to, so that none of them passes through JSON. */
export class Encoder {
  readonly #blobs: Uint8Array[] = [];

  /** Gives the index by which the JSON names these bytes. */
  blob(bytes: string | Uint8Array): number {
    return this.#blobs.push(typeof bytes === "string" ? Buffer.from(bytes) : bytes) - 1;
  }

  parts(content: Content): object[] {
    return [content].flat().map((part) => {
      if (typeof part === "string") return { text: this.blob(part) };
      if (!isMedia(part))
        throw new UsageError("each part must be a string, a Uint8Array or a Media");
      return part instanceof Media ? part.members : { bytes: this.blob(part) };
    });
  }

  finish(members: object): Encoded {
    return [encodeJson(members), ...this.#blobs];
  }
}
