// What a prompt or a tool's result is made of.
import { types } from "node:util";
import type { Dialect } from "./data.js";

/** The kinds of media that models take. */
export type MediaType = "image/png" | "image/jpeg" | "image/gif" | "image/webp" | "application/pdf";

/** An image or a PDF that is at a provider or on the web. Bytes need no wrapper. */
export class Media {
  /** @internal */
  readonly members: object;

  // It makes the type nominal, so that no other object passes for media.
  declare private readonly brand: never;

  private constructor(members: object) {
    this.members = members;
  }

  /** For the provider to fetch. It needs a `type` unless its path ends in `.png` or the like. */
  static url(url: string | URL, type?: MediaType): Media {
    return new Media({ url: String(url), type });
  }

  /** A file that was uploaded to the provider that speaks `dialect`. */
  static file(id: string, type: MediaType, dialect: Dialect): Media {
    return new Media({ file_id: id, type, dialect });
  }
}

/** Text; the bytes of an image, a PDF or a text file; or media that is elsewhere. */
export type Part = string | Uint8Array | Media;

/** One part, or several in order. */
export type Content = Part | readonly Part[];

export function isMedia(value: unknown): value is Uint8Array | Media {
  return types.isUint8Array(value) || value instanceof Media;
}
