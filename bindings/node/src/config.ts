import { addon } from "./addon.js";
import { encodeJson } from "./encode.js";

const garbage = new FinalizationRegistry<number>((handle) => {
  addon.releaseConfig(handle);
});

/** The library's copy of some options. Whatever uses its handle keeps this object meanwhile. */
export class Config {
  readonly handle: number;

  constructor(members: object) {
    this.handle = addon.newConfig(encodeJson(members));
    garbage.register(this, this.handle);
  }
}
